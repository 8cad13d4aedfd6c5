"""Recordings through the real nodes, as `headwise up replay` runs them."""

import json
import signal
import subprocess
import sys

import pytest

pytest.importorskip("rclpy")

from node_tools import PATIENCE_S, scene, wait_until
from swarm_tools import swarm_folder

from headwise.cli.main import main
from headwise.errors import InputError
from headwise.formats.bag import Bag
from headwise.formats.face_results import SWARM_FILES
from headwise.formats.room_results import ROOM_FILES
from headwise.formats.tables import read_heads
from headwise.nodes.replay_graph import REPLAY

ROOM_NODES = ("head_tracker", "head_features", "pan_classifier", "attention", "recorder", "player")
RESULT_BAG = "result_bag/result_bag.db3"


def headwise(*arguments):
    with pytest.raises(SystemExit) as ending:
        main([str(argument) for argument in arguments])
    return ending.value.code


def contents(folder, names):
    return {name: (folder / name).read_bytes() for name in names}


def room_arguments():
    return scene().bag, "--calibration", scene().calibration, "--model", scene().model


def test_a_room_replays_into_the_bytes_of_the_file_command(tmp_path, lab):
    direct, first, second = (tmp_path / name for name in ("direct", "first", "second"))
    part = ("--start", 0.1, "--end", 0.5)
    assert headwise("room", *room_arguments(), *part, "--out", direct) == 0
    scoring = ("--truth", direct / "heads.csv", "--require", "tracking.mota>1")
    assert headwise("up", "replay", *room_arguments(), *part, *scoring, "--out", first) == 3
    assert json.loads((first / "metrics.json").read_text())["tracking"]["mota"] == 1
    assert json.loads((first / "heads_run.json").read_text())["steps"] == 12
    assert read_heads(first / "heads.csv")
    assert contents(first, ROOM_FILES) == contents(direct, ROOM_FILES)

    # The second run has other timing altogether: one process, with no clock.
    playing = {"lossless": True, "rig_from_topic": True, "publish_rig": True}
    lab.start(*ROOM_NODES, **scene().options, **playing, start=0.1, end=0.5, out=second)
    lab.until(lab.nodes["recorder"].outcome.done)
    names = (*ROOM_FILES, RESULT_BAG)
    assert contents(second, names) == contents(first, names)


def test_a_swarm_replays_twice_into_the_bytes_of_the_file_command(tmp_path):
    bag, names = swarm_folder() / "bag", (*SWARM_FILES, RESULT_BAG)
    assert headwise("swarm", bag, "--bag", "--out", tmp_path / "direct") == 0
    assert Bag(tmp_path / "direct" / "result_bag").topics["/operator_pose"].count, "poses are used"
    for run in ("first", "second"):
        options = ("--pipeline", "swarm", "--set", "visualize=false", "--out", tmp_path / run)
        assert headwise("up", "replay", bag, *options) == 0
        assert contents(tmp_path / run, names) == contents(tmp_path / "direct", names)


def test_a_terminated_replay_ends_its_processes_and_leaves_whole_files(tmp_path, listener):
    (tmp_path / "slow.yaml").write_text("/player: {ros__parameters: {speed: 0.5, loop: true}}")
    settings = ("--set", "private_domain=false", "--set", f"params_file={tmp_path / 'slow.yaml'}")
    command = ["up", "replay", *room_arguments(), "--real-time", "--out", tmp_path / "out"]
    with subprocess.Popen([sys.executable, "-m", "headwise", *command, *settings]) as process:
        try:
            wait_until(
                lambda: (
                    int(listener.values("recorder: recording").get("handled", 0)) or process.poll()
                )
            )
        finally:
            process.send_signal(signal.SIGTERM)
        assert process.wait(PATIENCE_S) == 128 + signal.SIGTERM
    assert {path.name for path in (tmp_path / "out").iterdir()} == {*ROOM_FILES, "result_bag"}
    steps = json.loads((tmp_path / "out" / "heads_run.json").read_text())["steps"]
    assert Bag(tmp_path / "out" / "result_bag").topics["/head_states"].count == steps > 0
    wait_until(lambda: listener.get_node_names() == ["listener"])


def test_a_replay_that_stops_early_replaces_nothing(tmp_path, lab):
    (tmp_path / "heads.csv").write_text("earlier")
    playing = {"lossless": True, "rig_from_topic": True, "publish_rig": True, "loop": True}
    lab.start(*ROOM_NODES, **scene().options, **playing, out=tmp_path, overwrite=True)
    lab.until(lambda: lab.nodes["recorder"].stamp_ns)
    for name in ("player", "recorder"):
        lab.nodes[name].cleanup.close()
    assert {path.name for path in tmp_path.iterdir()} <= {"heads.csv", "log"}
    assert (tmp_path / "heads.csv").read_text() == "earlier"


def test_a_recorder_refuses_a_folder_that_is_in_use(tmp_path, lab):
    (tmp_path / "heads.csv").touch()
    with pytest.raises(InputError, match=r"heads\.csv exists"):
        lab.start("recorder", out=tmp_path)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"out": ""}, "out is not set"),
        ({"recording": "gone"}, "gone, which does not exist"),
        ({"start": "2", "end": "1"}, "not after start"),
        ({"pipeline": "face"}, "choose one of room, swarm"),
        ({"pipeline": "swarm"}, r"^\S+ holds no bag and no videos"),
    ],
)
def test_a_bad_replay_is_refused_before_any_node_starts(tmp_path, options, message):
    with pytest.raises(InputError, match=message):
        REPLAY.configure(None, {"recording": tmp_path, "out": tmp_path / "out", **options})
