"""Checking labels, before anything learns from them."""

import math

import numpy as np

from headwise.arrays import Floats
from headwise.errors import InputError
from headwise.face.descriptor_reader import WIDEST_TURN

_LIMITS = {
    "yaw": (-WIDEST_TURN, WIDEST_TURN),
    "tilt": (-math.pi / 2, math.pi / 2),
    "distance": (0.1, 50.0),
}


def label_values(labels: np.ndarray) -> Floats:
    """Rows of yaw, tilt and log distance. Tilt is NaN if there is no such column."""
    names = labels.dtype.names or ()
    for name in ("id", "yaw", "distance"):
        if name not in names:
            raise InputError(f"the labels have no {name}; give id, yaw, distance, and maybe tilt")
    values = np.full((len(labels), len(_LIMITS)), np.nan)
    for column, (name, (low, high)) in zip(values.T, _LIMITS.items(), strict=True):
        if name not in names:
            continue
        if labels[name].shape != column.shape or labels[name].dtype.kind not in "fiu":
            raise InputError(f"the labels' {name} is not a number; give one for each row")
        column[:] = labels[name]
        if len(wrong := column[~((low <= column) & (column <= high))]):
            given, least, most = (_in_words(name, value) for value in (wrong[0], low, high))
            raise InputError(f"a label's {name} is {given}; give {least} to {most}")
    values[:, 2] = np.log(values[:, 2])
    return values


def _in_words(name: str, value: float) -> str:
    """Topics use radians and files degrees, so angles are given in both."""
    return f"{value:g} m" if name == "distance" else f"{value:.3g} rad ({math.degrees(value):.0f}°)"
