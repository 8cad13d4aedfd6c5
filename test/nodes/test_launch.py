"""Launch files under the real `ros2 launch`, wherever that is installed."""

import subprocess
from pathlib import Path

import pytest

pytest.importorskip("launch_ros")
pytest.importorskip("ros2launch")

from node_tools import PATIENCE_S, assert_same_states, scene, wait_until
from sensor_msgs.msg import PointCloud2
from swarm_tools import swarm_folder

from headwise.formats.swarm_table import read_swarm
from headwise.formats.tables import HEAD_COLUMNS, write_tables
from headwise.nodes.inputs import table_input
from headwise.nodes.messages import table_message
from headwise.room.tables import HEAD_STATE

LAUNCH_FILES = Path(__file__).parents[2] / "launch"


def launch_command(name, arguments):
    file = LAUNCH_FILES / f"{name}.launch.py"
    return ["ros2", "launch", str(file), *(f"{key}:={value}" for key, value in arguments.items())]


def launch(name="room", **arguments):
    command = launch_command(name, {"frames": False, **arguments})
    return subprocess.run(command, capture_output=True, text=True, timeout=PATIENCE_S)


@pytest.mark.parametrize(("split", "processes"), [(False, 3), (True, 6)])
def test_the_launched_graph_agrees_with_the_direct_call(listener, tmp_path, split, processes):
    # The player takes its cue from our echo, so the graph cannot end before we have heard it all.
    states, echo = [], listener.result_publisher(PointCloud2, "/echo")
    parameters = tmp_path / "parameters.yaml"
    parameters.write_text("/lab/player: {ros__parameters: {result_topic: /echo}}")

    def keep(table):
        states.append(table)
        echo.publish(table_message(table, "map"))

    table_input(listener, "/lab/head_states", HEAD_STATE, keep)
    options = {"lock_step": True, "namespace": "lab", "split": split, "params_file": parameters}
    run = launch(**scene().options, **options)
    assert run.returncode == 0, run.stdout
    assert run.stdout.count("process has finished cleanly") == processes
    assert_same_states(states, scene().direct())


def test_a_node_that_fails_ends_the_launch_with_a_failure():
    run = launch(calibration=scene().calibration, model=scene().calibration)
    assert run.returncode != 0
    assert ": error: " in run.stdout


def test_a_launched_replay_scores_itself_and_fails_below_a_threshold(tmp_path):
    with write_tables(tmp_path / "direct.csv", HEAD_COLUMNS) as file:
        for states in scene().direct():
            file.write(states)
    scoring = {"truth": tmp_path / "direct.csv", "require": "tracking.mota>1"}
    run = launch("replay", **scene().options, **scoring, out=tmp_path / "out")
    assert run.returncode != 0
    assert "Not met: tracking.mota > 1 (it is 1)" in run.stdout
    assert (tmp_path / "out" / "heads.csv").read_bytes() == (tmp_path / "direct.csv").read_bytes()


def test_a_launched_replay_finds_the_drones_of_a_bag(tmp_path):
    run = launch("replay", pipeline="swarm", recording=swarm_folder() / "bag", out=tmp_path)
    assert run.returncode == 0, run.stdout
    assert set(read_swarm(tmp_path / "swarm.csv")["drone"]) == {"drone1", "drone2", "drone3"}


def test_no_node_outlives_a_terminated_launch(listener):
    files = {"calibration": scene().calibration, "model": scene().model}
    with subprocess.Popen(launch_command("room", files), stdout=subprocess.DEVNULL) as process:
        try:
            wait_until(lambda: {"head_tracker", "attention"} < set(listener.get_node_names()))
        finally:
            process.terminate()
    wait_until(lambda: listener.get_node_names() == ["listener"])
