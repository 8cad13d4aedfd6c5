"""The swarm's launch file under the real `ros2 launch`, wherever that is installed."""

import signal
import subprocess
from contextlib import ExitStack, contextmanager
from pathlib import Path

import numpy as np
import pytest

pytest.importorskip("launch_ros")
pytest.importorskip("ros2launch")

from node_tools import PATIENCE_S, wait_until
from swarm_tools import clips

from headwise.ardrone.emulator.drone import Emulator
from headwise.nodes.swarm_file import write_swarm_file
from headwise.nodes.swarm_watch import SwarmWatch

LAUNCH_FILE = Path(__file__).parents[2] / "launch" / "swarm.launch.py"


@contextmanager
def launched(config, only):
    command = [
        "ros2",
        "launch",
        "--noninteractive",
        str(LAUNCH_FILE),
        f"config:={config}",
        f"only:={only}",
    ]
    with subprocess.Popen(command) as process:
        try:
            yield
        finally:
            process.send_signal(signal.SIGINT)
        assert process.wait(PATIENCE_S) == 0


def test_two_launches_share_one_swarm(listener, tmp_path):
    names, config = ("drone2", "drone3"), tmp_path / "swarm.yaml"
    watch = SwarmWatch(listener, names)

    def placed():
        return {name for table in list(watch.drones) for name in table.rows["drone"]}

    with ExitStack() as stack:
        emulators = {name: stack.enter_context(Emulator(clips()[name])) for name in names}
        write_swarm_file(config, {name: e.settings.for_client() for name, e in emulators.items()})
        stack.enter_context(launched(config, "drone2,fusion"))
        assert wait_until(placed) == {"drone2"}
        stack.enter_context(launched(config, "drone3"))
        wait_until(lambda: placed() == set(names))
    assert 1 < np.median(np.concatenate([table.rows["range"] for table in watch.drones])) < 3
