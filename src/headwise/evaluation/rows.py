"""A whole run's rows in one structured array, and the summaries that skip unknown values."""

import math
import re
from collections.abc import Callable, Iterable, Iterator, Mapping

import numpy as np

from headwise.arrays import Floats, Ints


def as_rows(columns: Mapping[str, np.ndarray]) -> np.ndarray:
    """Columns of one length as a structured array."""
    count = len(next(iter(columns.values())))
    rows = np.zeros(count, [(name, values.dtype) for name, values in columns.items()])
    for name, values in columns.items():
        rows[name] = values
    return rows


def with_columns(rows: np.ndarray, **changes: np.ndarray) -> np.ndarray:
    """A copy with columns added or replaced. Text may grow longer, as it cannot in place."""
    return as_rows({**{name: rows[name] for name in rows.dtype.names or ()}, **changes})


def groups(keys: np.ndarray) -> Iterator[tuple[str, Ints]]:
    """Each distinct key, in natural order, with the indices that hold it."""
    order = np.argsort(keys, kind="stable")
    names, starts = np.unique(keys[order], return_index=True)
    members = dict(zip(names.tolist(), np.split(order, starts[1:]), strict=False))
    return ((name, members[name]) for name in natural_order(members))


def natural_order(names: Iterable[str]) -> list[str]:
    """With 2 before 10."""
    return sorted(names, key=lambda name: (re.sub(r"\d+", lambda m: m[0].zfill(20), name), name))


def spans(moments: Ints, count: int) -> list[slice]:
    """The rows of each moment, given each row's moment in rising order."""
    edges = np.searchsorted(moments, np.arange(count + 1)).tolist()
    return list(map(slice, edges[:-1], edges[1:]))


def summary(statistic: Callable[[Floats], np.floating], values: np.ndarray) -> float:
    """Of the known values; NaN if there are none."""
    known = values[np.isfinite(values)]
    return float(statistic(known)) if len(known) else math.nan


def mean(values: np.ndarray) -> float:
    return summary(np.mean, values)


def percentile(values: np.ndarray, percent: float) -> float:
    return summary(lambda known: np.percentile(known, percent), values)


def share_within(errors: Floats, limits: Floats | float) -> float:
    """Of the errors whose value and limit are both known."""
    return mean(np.heaviside(limits - errors, 1))


def ratio(part: float, whole: float) -> float:
    return part / whole if whole else math.nan


def binned_means(bins: Ints, values: np.ndarray, count: int) -> Floats:
    """The mean known value in each of `count` bins; NaN in an empty one."""
    known = np.isfinite(values)
    sizes = np.bincount(bins[known], minlength=count)
    totals = np.bincount(bins[known], values[known], minlength=count)
    return np.where(sizes > 0, totals / np.maximum(sizes, 1), np.nan)


def binned_peaks(bins: Ints, values: np.ndarray, count: int) -> Floats:
    """Likewise the greatest."""
    peaks = np.full(count, np.nan)
    np.fmax.at(peaks, bins, values)
    return peaks
