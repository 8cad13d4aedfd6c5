"""What a perfect pipeline would say of a simulated party."""

from collections.abc import Sequence

import numpy as np

from headwise.arrays import Ints
from headwise.geometry.angles import pan_class, wrap
from headwise.records import set_positions
from headwise.room.tables import ATTENTION, HEAD_STATE
from headwise.simulation.lighting import Figure
from headwise.simulation.skeleton import Posture


def true_heads(postures: Sequence[Posture], figures: Sequence[Figure], views: Ints) -> np.ndarray:
    """Rows of `HEAD_STATE`, with ids from 1."""
    rows = np.zeros(len(figures), HEAD_STATE)
    rows["id"] = np.arange(len(figures)) + 1
    set_positions(rows, np.array([figure.head_centre for figure in figures]))
    rows["pan"] = wrap([posture.head_pan for posture in postures])
    rows["tilt"] = [posture.head_tilt for posture in postures]
    rows["pan_class"], rows["confidence"], rows["views"] = pan_class(rows["pan"]), 1, views
    return rows


def true_attention(looking_at: Sequence[int | str | None], targets: Sequence[str]) -> np.ndarray:
    """Rows of `ATTENTION`, without groups. `targets` are in order of name."""
    rows = np.zeros(len(looking_at), ATTENTION)
    for id, (row, interest) in enumerate(zip(rows, looking_at, strict=True), 1):
        row["id"] = id
        if isinstance(interest, str):
            row["target"] = targets.index(interest) + 1
        elif interest:
            row["person"], row["mutual"] = interest, looking_at[interest - 1] == id
    return rows
