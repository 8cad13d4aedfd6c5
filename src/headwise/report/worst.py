"""The moments of a run that most deserve a look."""

import numpy as np

from headwise.arrays import Floats, Ints
from headwise.records import NANOSECONDS

COUNT = 8


def worst_moments(stamps_ns: Ints, badness: Floats, apart_ns: int = NANOSECONDS) -> Ints:
    """Indices, worst first and each of another incident: none is within `apart_ns` of another."""
    left, chosen = np.nan_to_num(badness).astype(float), []
    while len(chosen) < COUNT and left.max(initial=0) > 0:
        chosen.append(int(left.argmax()))
        left[np.abs(stamps_ns - stamps_ns[chosen[-1]]) < apart_ns] = 0
        left[chosen[-1]] = 0
    return np.array(chosen, int)


def some_of(names: np.ndarray, most: int = 4) -> str:
    listed = ", ".join(names[:most].tolist())
    return listed if len(names) <= most else f"{listed} and {len(names) - most} more"
