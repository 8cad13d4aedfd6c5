"""The launch file under the real `ros2 launch`, wherever that is installed."""

import subprocess
from pathlib import Path

import pytest

pytest.importorskip("launch_ros")
pytest.importorskip("ros2launch")

from node_tools import PATIENCE_S, assert_same_states, scene
from sensor_msgs.msg import PointCloud2

from headwise.nodes.inputs import table_input
from headwise.nodes.messages import table_message
from headwise.room.tables import HEAD_STATE

LAUNCH_FILE = Path(__file__).parents[2] / "launch" / "room.launch.py"


def launch(**arguments):
    command = ["ros2", "launch", str(LAUNCH_FILE), *(f"{k}:={v}" for k, v in arguments.items())]
    return subprocess.run(command, capture_output=True, text=True, timeout=PATIENCE_S)


@pytest.mark.parametrize(("split", "processes"), [(False, 3), (True, 5)])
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
    assert "pan_classifier: error: " in run.stdout
