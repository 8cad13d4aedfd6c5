"""The moments of a run that most deserve a look."""

import numpy as np

from headwise.arrays import Floats, Ints
from headwise.evaluation.rows import natural_order
from headwise.records import NANOSECONDS

COUNT = 8


def worst_moments(stamps_ns: Ints, badness: Floats, is_timed: bool = True) -> Ints:
    """Indices, worst first and each of another incident: a second or 2% of the run apart."""
    apart_ns = max(NANOSECONDS, np.ptp(stamps_ns) // 50) if is_timed and len(stamps_ns) else 0
    left = np.nan_to_num(badness).astype(float)
    chosen: list[int] = []
    while len(chosen) < COUNT and left.max(initial=0) > 0:
        chosen.append(int(left.argmax()))
        left[np.abs(stamps_ns - stamps_ns[chosen[-1]]) < apart_ns] = 0
        left[chosen[-1]] = 0
    return np.array(chosen, int)


def some_of(names: np.ndarray, most: int = 4) -> str:
    listed = ", ".join(natural_order(names.tolist())[:most])
    return listed if len(names) <= most else f"{listed} and {len(names) - most} more"
