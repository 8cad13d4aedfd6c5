"""The one way that hot loops are compiled."""

from collections.abc import Callable
from typing import TypeVar, cast

import numba

Function = TypeVar("Function", bound=Callable[..., object])

# Everything but the assumption that values are finite: NaN marks what a camera cannot see.
# Test for it with `isnan` or a comparison, as reassociation optimises `isfinite` away.
_FAST_MATH = {"nsz", "arcp", "contract", "afn", "reassoc"}


def compiled(function: Function) -> Function:
    """Compile with numba on first use, and keep the machine code on disk."""
    jit = numba.njit(cache=True, nogil=True, fastmath=_FAST_MATH, error_model="numpy")
    return cast(Function, jit(function))
