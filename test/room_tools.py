"""Small rigs, scenes and tables for the room's tests."""

from functools import cache, partial

import numpy as np

from headwise.geometry.camera import pinhole
from headwise.geometry.rig import Rig
from headwise.records import NANOSECONDS, Table
from headwise.room.tables import HEAD_STATE
from headwise.simulation.party import Party
from headwise.training.pan import train_from_simulation


def ring_rig(count=4, radius=4.0, targets=None):
    angles = np.pi / 4 + np.arange(count) * 2 * np.pi / max(count, 4)
    spots = np.column_stack([radius * np.cos(angles), radius * np.sin(angles), [2.2] * count])
    lenses = (pinhole(f"cam{i}", 1280, 720, 78) for i in range(count))
    cameras = (lens.aimed(spot, (0, 0, 1.1)) for lens, spot in zip(lenses, spots, strict=True))
    return Rig(tuple(cameras), targets or {})


slow_party = partial(Party, rate_hz=10.0)


@cache
def filmed_party():
    """A party that no model has seen, its frame sets and its truth."""
    party = slow_party(seed=31, people=6, seconds=4)
    return party, *zip(*party, strict=True)


@cache
def party_model():
    return train_from_simulation(filmed_party()[0].rig, samples_per_class=2)


def states(time, *people):
    """A table from (id, x, y, pan in degrees[, tilt in degrees]), all at one height."""
    rows = np.zeros(len(people), HEAD_STATE)
    for row, (id, x, y, pan, *tilt) in zip(rows, people, strict=True):
        row["id"], row["x"], row["y"], row["z"] = id, x, y, 1.6
        row["pan"], row["tilt"], row["pan_interval"] = np.radians([pan, sum(tilt), 5])
    return Table(round(time * NANOSECONDS), rows)
