"""Angles on the circle, in radians unless a name says otherwise."""

import numpy as np
from numpy.typing import ArrayLike

from headwise.arrays import Floats, Ints

PAN_CLASSES = 8
CLASS_CENTRES = np.arange(PAN_CLASSES) * (2 * np.pi / PAN_CLASSES)


def wrap(angle: ArrayLike) -> Floats:
    """The same direction within (−π, π]."""
    return np.pi - (np.pi - np.asarray(angle, dtype=float)) % (2 * np.pi)


def separation(first: ArrayLike, second: ArrayLike) -> Floats:
    """The smaller angle between two directions, within [0, π]."""
    return np.abs(wrap(np.subtract(first, second)))


def circular_mean(angles: ArrayLike, weights: ArrayLike = 1.0) -> Floats:
    """The weighted mean direction along the last axis."""
    resultant = np.sum(np.multiply(weights, np.exp(1j * np.asarray(angles))), axis=-1)
    return wrap(np.angle(resultant))


def pan_class(pan: ArrayLike) -> Ints:
    """Class k is centred on 45k degrees."""
    return np.floor(np.asarray(pan) / CLASS_CENTRES[1] + 0.5).astype(int) % PAN_CLASSES


def direction(pan: ArrayLike, tilt: ArrayLike = 0.0) -> Floats:
    """The unit vector at `pan` counter-clockwise from +x and `tilt` above the horizon."""
    pan, tilt = np.broadcast_arrays(pan, tilt)
    return np.stack([np.cos(tilt) * np.cos(pan), np.cos(tilt) * np.sin(pan), np.sin(tilt)], -1)


def pan_and_tilt(vector: Floats) -> tuple[Floats, Floats]:
    """The inverse of `direction`, for vectors of any length."""
    x, y, z = vector[..., 0], vector[..., 1], vector[..., 2]
    return np.arctan2(y, x), np.arctan2(z, np.hypot(x, y))


def orientation(pan: float, tilt: float = 0.0, roll: float = 0.0) -> Floats:
    """The matrix whose columns are a body's forward, left and up axes (REP-103).

    Positive roll raises the left side.
    """
    cos_p, sin_p, cos_t, sin_t = np.cos(pan), np.sin(pan), np.cos(tilt), np.sin(tilt)
    cos_r, sin_r = np.cos(roll), np.sin(roll)
    level = np.array(
        [
            [cos_t * cos_p, -sin_p, -sin_t * cos_p],
            [cos_t * sin_p, cos_p, -sin_t * sin_p],
            [sin_t, 0.0, cos_t],
        ]
    )
    return level @ np.array([[1.0, 0.0, 0.0], [0.0, cos_r, -sin_r], [0.0, sin_r, cos_r]])
