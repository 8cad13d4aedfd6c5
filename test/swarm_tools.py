"""A short simulated swarm, rendered once for all tests."""

import atexit
import shutil
import tempfile
from functools import cache
from pathlib import Path

from headwise.formats.calibration import write_lenses
from headwise.simulation.swarm import Swarm
from headwise.simulation.swarm_footage import swarm_clips, write_swarm_bag


@cache
def swarm():
    return Swarm(seed=1, people=2, seconds=0.8, drones=3, rate_hz=10.0)


@cache
def swarm_folder():
    """Holds `bag` and `lenses.yaml`."""
    folder = Path(tempfile.mkdtemp(prefix="headwise-test-"))
    atexit.register(shutil.rmtree, folder)
    write_swarm_bag(folder / "bag", swarm())
    write_lenses(folder / "lenses.yaml", swarm().lenses)
    return folder


@cache
def clips():
    return swarm_clips(swarm())
