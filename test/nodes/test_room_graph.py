import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

import pytest
import yaml

from headwise.errors import InputError
from headwise.messages import topics
from headwise.nodes.room_graph import ROOM

CONFIG = Path(__file__).parents[2] / "config"


def configure(folder, text, **overrides):
    (folder / "rig.yaml").touch()
    (folder / "room.yaml").write_text(text)
    return ROOM.configure(folder / "room.yaml", {"frames": False, **overrides})[1]


def test_nodes_that_read_images_share_a_process():
    options, processes = ROOM.configure(CONFIG / "room.yaml", {"frames": False})
    assert options.calibration == str(CONFIG / "rig.yaml")
    assert [process.nodes for process in processes] == [
        ("head_tracker", "head_features", "visualizer"),
        ("pan_classifier", "attention"),
    ]


def test_an_override_beats_the_file(tmp_path):
    processes = configure(tmp_path, "calibration: rig.yaml\nsplit: false", split="true")
    assert [len(process.nodes) for process in processes] == [1, 1, 1, 1, 1]


def test_an_overriding_path_is_relative_to_the_working_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(CONFIG)
    process, _ = configure(tmp_path, "calibration: rig.yaml", calibration="rig.yaml")
    assert Path(process.parameters["calibration"]).samefile(CONFIG / "rig.yaml")


def test_a_calibration_is_a_configuration():
    assert ROOM.configure(CONFIG / "rig.yaml", {})[0].calibration == str(CONFIG / "rig.yaml")


def test_options_left_out_do_not_mask_the_parameter_file(tmp_path):
    _, classifier = configure(tmp_path, "calibration: rig.yaml\nremap: {heads: /lab/heads}")
    rig = f'calibration:="{tmp_path / "rig.yaml"}"'
    assert classifier.ros_arguments() == ["-p", rig, "-r", "heads:=/lab/heads"]


def test_with_no_calibration_the_cameras_come_from_topics(tmp_path):
    trackers, rest = configure(tmp_path, "cameras: [left, 2]\nup: -y\nworld_frame: lab")
    arguments = trackers.ros_arguments()[1::2]
    assert arguments == ['world_frame:="lab"', 'up:="-y"', 'cameras:=["left", "2"]']
    assert rest.parameters["camera_poses"]


def test_streams_come_first_and_their_addresses_stay_in_the_file():
    first, _ = ROOM.configure(CONFIG / "lab.yaml", {})[1]
    assert first.nodes[:2] == ("camera_streams", "head_tracker")
    assert "/dev/video" not in str(first.ros_arguments())


def test_frames_runs_only_where_tf_is_installed(tmp_path, caplog):
    _, rest = configure(tmp_path, "calibration: rig.yaml", frames=True)
    has_tf = find_spec("tf2_ros") is not None
    assert ("frames" in rest.nodes, "tf2_ros is not installed" in caplog.text) == (
        has_tf,
        not has_tf,
    )


@pytest.mark.parametrize(
    ("layout", "frame", "picture"),
    [("room", "map", topics.OVERVIEW), ("swarm", "operator", f"alpha/{topics.ANNOTATED}")],
)
def test_a_layout_shows_topics_that_the_nodes_publish(layout, frame, picture):
    view = yaml.safe_load((CONFIG / f"{layout}.rviz").read_text())["Visualization Manager"]
    shown = {display["Topic"]["Value"] for display in view["Displays"] if "Topic" in display}
    assert (view["Global Options"]["Fixed Frame"], shown) == (frame, {topics.MARKERS, picture})


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "must be a mapping"),
        ("streams: {a: /dev/video0}\nrecording: rig.yaml", "both streams and a recording"),
        ("calibration: gone.yaml", "gone.yaml, which does not exist"),
        ("calibration: [a, b]", "give text"),
        ("calibration: rig.yaml\nspilt: true", "spilt is not an option"),
        ("calibration: rig.yaml\nsplit: maybe", "true or false"),
        ("calibration: rig.yaml\nlock_step: true", "no recording"),
        ("calibration: rig.yaml\nnamespace: 2nd floor", "not a ROS name"),
        ("calibration: rig.yaml\nremap: [a]", "must map topics"),
        ("calibration: rig.yaml\nremap: {a: b c}", "not a ROS name"),
    ],
)
def test_a_bad_configuration_is_explained(tmp_path, text, message):
    with pytest.raises(InputError, match=message):
        configure(tmp_path, text)


def test_a_graph_can_be_read_without_our_dependencies():
    code = "import sys, headwise.nodes.replay_graph, headwise.nodes.middleware; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"numpy", "cv2", "numba", "rosbags", "typer", "rclpy"} & set(loaded)
