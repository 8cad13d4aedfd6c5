"""A short scene for the tests of nodes, and waiting that does not depend on a machine's speed."""

import atexit
import shutil
import tempfile
import time
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np

PATIENCE_S = 240  # covers compiling on a busy machine; only a failing test waits this long


@dataclass(frozen=True)
class Scene:
    bag: Path
    calibration: Path
    model: Path

    @property
    def options(self):
        return {"recording": self.bag, "calibration": self.calibration, "model": self.model}

    def open(self):
        from headwise.formats.room_footage import open_room

        return open_room(self.bag, self.calibration)

    def direct(self, frame_sets=None):
        """The states that the stages give without ROS."""
        from headwise.room.pan_model import PanModel
        from headwise.room.pipeline import RoomPipeline

        recording, rig = self.open()
        pipeline = RoomPipeline(rig, PanModel.load(self.model))
        return [pipeline.step(frame_set) for frame_set in frame_sets or recording]


@cache
def scene():
    """Built once for all tests."""
    from headwise.formats.bag_writer import write_bag
    from headwise.formats.calibration import write_rig
    from headwise.simulation.party import Party
    from headwise.training.pan import train_from_simulation

    folder = Path(tempfile.mkdtemp(prefix="headwise-test-"))
    atexit.register(shutil.rmtree, folder)
    made = Scene(folder / "bag", folder / "rig.yaml", folder / "model.npz")
    party = Party(seed=0, people=3, seconds=0.6)
    write_rig(made.calibration, party.rig)
    with write_bag(made.bag, party.rig, party.jpeg_quality) as bag:
        for frame_set, _ in party:
            bag.write(frame_set)
    train_from_simulation(made.open()[1], samples_per_class=1).save(made.model)
    return made


def wait_until(condition, meanwhile=lambda: time.sleep(0.02)):
    deadline = time.monotonic() + PATIENCE_S
    while not (result := condition()):
        assert time.monotonic() < deadline, "the condition never held"
        meanwhile()
    return result


def assert_same_states(found, expected):
    assert sum(len(table.rows) for table in expected), "the scene must show somebody"
    assert [table.stamp_ns for table in found] == [table.stamp_ns for table in expected]
    for ours, theirs in zip(found, expected, strict=True):
        for name in theirs.rows.dtype.names:
            np.testing.assert_allclose(ours.rows[name], theirs.rows[name], atol=1e-4, err_msg=name)
