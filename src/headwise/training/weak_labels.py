"""Pans that a recording reveals by itself: where people walk, and what the other views say."""

import numpy as np

from headwise.arrays import Floats
from headwise.geometry.angles import circular_mean, pan_and_tilt
from headwise.room.consensus import consensus

_WALKING_SPEED, _WALKING_SPREAD = 0.6, np.radians(28)


def weak_labels(rows: np.ndarray, camera: int) -> Floats:
    """A pan for each `heads` row that owes nothing to this camera's opinion; NaN for none."""
    others = rows.copy()
    others["visibility"][:, camera] = 0
    agreed = consensus(others)
    is_walking = np.hypot(rows["vx"], rows["vy"]) > _WALKING_SPEED
    cues = np.column_stack([pan_and_tilt(agreed.facing)[0], np.arctan2(rows["vy"], rows["vx"])])
    weights = np.column_stack(
        [others["visibility"].any(axis=1) / agreed.spread**2, is_walking / _WALKING_SPREAD**2]
    )
    return np.where(weights.any(axis=1), circular_mean(cues, weights), np.nan)
