"""Checks on the arrays that callers and model files hand to an estimator."""

from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np
from numpy.typing import ArrayLike

from headwise.arrays import Floats, Ints
from headwise.errors import InputError

Shape = tuple[int | None, ...]
"""None stands for any length."""


def finite_array(name: str, values: ArrayLike, shape: Shape) -> Floats:
    """Return `values` as contiguous doubles, or refuse them."""
    array = as_floats(name, values)
    _check_shape(name, array, shape)
    if not np.isfinite(array).all():
        raise InputError(f"{name} must be finite; drop or repair what is NaN or infinite")
    return array


def as_floats(name: str, values: ArrayLike) -> Floats:
    """Return `values` as contiguous doubles of any shape."""
    try:
        return np.asarray(values, dtype=np.float64, order="C")
    except (TypeError, ValueError) as error:
        raise InputError(f"cannot read {name} ({error}); give an array of numbers") from error


def index_array(name: str, values: ArrayLike, length: int, limit: int) -> Ints:
    """Return `values` as `length` indices below `limit`, or refuse them."""
    array = np.asarray(values)
    _check_shape(name, array, (length,))
    if length and array.dtype.kind not in "iu":
        raise InputError(f"{name} are of type {array.dtype}; give integer indices")
    if length and not 0 <= array.min() <= array.max() < limit:
        raise InputError(
            f"{name} run from {array.min()} to {array.max()}; give indices from 0 to {limit - 1}"
        )
    return array.astype(np.intp, copy=False)


def weight_array(values: ArrayLike | None, count: int) -> Floats:
    """Return `count` sample weights, which are equal if none are given."""
    if values is None:
        return np.ones(count)
    weight = finite_array("sample_weight", values, (count,))
    if weight.min() < 0 or not weight.any():
        raise InputError("sample_weight is negative or all zero; give weights of 0 or more")
    return weight


@contextmanager
def restoring(kind: str) -> Iterator[None]:
    """Report whatever is missing or malformed in a stored model as one clear error."""
    try:
        yield
    except (KeyError, TypeError, ValueError) as error:
        cause = str(error).partition(";")[0]
        raise InputError(
            f"the stored {kind} model is incomplete or damaged ({cause}); copy or train it again"
        ) from error


def _check_shape(name: str, array: np.ndarray, shape: Shape) -> None:
    if array.ndim != len(shape) or any(
        wanted is not None and wanted != found
        for wanted, found in zip(shape, array.shape, strict=True)
    ):
        layout = " × ".join("any" if length is None else str(length) for length in shape)
        raise InputError(f"the shape of {name} is {array.shape}; give an array of {layout}")
