"""The launch file under the real `ros2 launch`, wherever that is installed."""

import subprocess
from pathlib import Path

import pytest

pytest.importorskip("launch_ros")
pytest.importorskip("ros2launch")

from node_tools import PATIENCE_S, assert_same_states, scene, wait_until

from headwise.room.tables import HEAD_STATE

LAUNCH_FILE = Path(__file__).parents[2] / "launch" / "room.launch.py"


def launch(**arguments):
    command = ["ros2", "launch", str(LAUNCH_FILE), *(f"{k}:={v}" for k, v in arguments.items())]
    return subprocess.run(command, capture_output=True, text=True, timeout=PATIENCE_S)


@pytest.mark.parametrize(("split", "processes"), [(False, 3), (True, 5)])
def test_the_launched_graph_agrees_with_the_direct_call(listener, split, processes):
    expected, states = scene().direct(), listener.tables("lab/head_states", HEAD_STATE)
    run = launch(**scene().options, lock_step=True, namespace="lab", split=split)
    assert run.returncode == 0, run.stdout
    assert run.stdout.count("process has finished cleanly") == processes
    wait_until(lambda: len(states) == len(expected))
    assert_same_states(states, expected)


def test_a_node_that_fails_ends_the_launch_with_a_failure():
    run = launch(calibration=scene().calibration, model=scene().calibration)
    assert run.returncode != 0
    assert "pan_classifier: error: " in run.stdout
