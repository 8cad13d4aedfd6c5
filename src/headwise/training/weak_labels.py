"""Pans that a recording reveals by itself: where people walk, and faces seen clearly."""

from dataclasses import dataclass

import numpy as np

from headwise.arrays import Floats
from headwise.geometry.angles import circular_mean, pan_and_tilt, separation
from headwise.geometry.rig import Rig
from headwise.records import positions

_WALKING_SPEED, _WALKING_SPREAD = 0.6, np.radians(28)
_FACE_ANGLE, _FACE_SPREAD, _FACE_VISIBILITY = np.radians(55), np.radians(20), 0.9
_CONFLICT = np.radians(60)


@dataclass(frozen=True, eq=False)
class WeakLabels:
    """Per head: a pan, and its precision, which is 0 for no label."""

    pans: Floats
    precisions: Floats


def weak_labels(rig: Rig, rows: np.ndarray) -> WeakLabels:
    """Label `head_features` rows. Where the cues contradict each other, there is no label."""
    view_pans = pan_and_tilt(rows["facing"].reshape(len(rows), -1, 3))[0]
    to_cameras = pan_and_tilt(rig.positions - positions(rows)[:, None])[0]
    teachers = (
        (separation(view_pans, to_cameras) < _FACE_ANGLE)
        & (rows["facing_spread"] < _FACE_SPREAD)
        & (rows["visibility"] > _FACE_VISIBILITY)
    )
    is_walking = np.hypot(rows["vx"], rows["vy"]) > _WALKING_SPEED
    cues = np.column_stack([view_pans, np.arctan2(rows["vy"], rows["vx"])])
    weights = np.column_stack(
        [teachers / (rows["facing_spread"] ** 2 + 1e-3), is_walking / _WALKING_SPREAD**2]
    )
    pans = circular_mean(cues, weights)
    conflicts = np.any((weights > 0) & (separation(cues, pans[:, None]) > _CONFLICT), axis=1)
    return WeakLabels(pans, weights.sum(axis=1) * ~conflicts)
