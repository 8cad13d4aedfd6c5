"""Choosing the moments to score, and interpolating the truth at them."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from headwise.arrays import Floats, Ints
from headwise.errors import InputError
from headwise.evaluation.rows import with_columns
from headwise.geometry.angles import wrap
from headwise.records import NANOSECONDS

MAX_MOMENTS = 10_000_000
"""92 hours at 30 Hz."""

# Truth is interpolated over one and a half of its periods, within these limits.
_BRIDGE_NS = (NANOSECONDS // 10, NANOSECONDS // 4)
_LONGEST_REACH_NS = _BRIDGE_NS[0] // 2  # so that the two sides of a gap never meet
# Free-running cameras space their frames unevenly, yet a whole missing frame must still count.
GAP_PERIODS = 1.8
_BEARINGS = ("pan", "angle", "yaw")


@dataclass(frozen=True, eq=False)
class Truth:
    """Rows with `stamp_ns` and `id`.

    A file has no rows for an empty room, but a stream that falls silent says nothing: `heard_ns`
    has the stamps of a stream's messages, and is None for a file.
    """

    rows: np.ndarray
    heard_ns: Ints | None = None


@dataclass(frozen=True, eq=False)
class Frames:
    """The distinct stamps that a result is known to have, in order.

    Result files have no rows for frames with nobody in them. Unless `is_complete`, such frames are
    supposed in every gap, and out to `span_ns`, or as far as the truth goes if that is None.
    """

    stamps_ns: Ints
    is_complete: bool = False
    span_ns: tuple[int, int] | None = None


def period_ns(stamps_ns: Ints) -> float:
    """The median step of distinct, rising stamps; 0 for fewer than two."""
    return float(np.median(np.diff(stamps_ns))) if len(stamps_ns) > 1 else 0.0


def nearest(stamps_ns: Ints, among_ns: Ints) -> tuple[Ints, Floats]:
    """For each stamp, the index of the nearest of some sorted others, and how far that is."""
    if not len(among_ns):
        return np.zeros(len(stamps_ns), int), np.full(len(stamps_ns), np.inf)
    indices = np.searchsorted(among_ns[:-1] + np.diff(among_ns) // 2, stamps_ns)
    return indices, np.abs(among_ns[indices] - stamps_ns).astype(float)


def align(frames: Frames, truth: Truth) -> tuple[Ints, np.ndarray]:
    """The stamps to score, and the true rows at them, in order and with their `moment`."""
    true_ns = np.unique(truth.rows["stamp_ns"]) if truth.heard_ns is None else truth.heard_ns
    if not len(true_ns):
        return true_ns, _resampled(truth.rows, true_ns, 0, 0)
    true_period = _sampling_period_ns(truth.rows)
    period = period_ns(frames.stamps_ns) or true_period or _BRIDGE_NS[0]
    reach = int(min(period / 2, _LONGEST_REACH_NS))
    bridge = int(np.clip(1.5 * true_period, *_BRIDGE_NS))
    moments = _frames_within(frames, period, int(true_ns[0]), int(true_ns[-1]), reach)
    if truth.heard_ns is not None or true_period > bridge:  # sparse labels say nothing between
        moments = moments[_brackets(np.zeros(len(true_ns)), true_ns, moments, bridge, reach)[0]]
    return moments, _resampled(truth.rows, moments, bridge, reach)


def require_overlap(result_ns: Ints, true_ns: Ints) -> None:
    """Refuse a truth that is on another clock, and say which offset would start them together."""
    if not len(result_ns) or not len(true_ns):
        return
    (first, last), (start, end) = ((int(s.min()), int(s.max())) for s in (result_ns, true_ns))
    if start > last + _LONGEST_REACH_NS or end < first - _LONGEST_REACH_NS:
        first_s, last_s, start_s, end_s = (t / NANOSECONDS for t in (first, last, start, end))
        raise InputError(
            f"the truth runs from {start_s:.3f} to {end_s:.3f} s and the result from {first_s:.3f} "
            f"to {last_s:.3f} s, which do not overlap; give times in seconds on one clock, or "
            f"--time-offset ({(first - start) / NANOSECONDS:.3f} would start them together)"
        )


def at_moments(rows: np.ndarray, moments_ns: Ints) -> np.ndarray:
    """The rows whose stamps are among the moments, in order and with their `moment`."""
    order = np.argsort(rows["stamp_ns"], kind="stable")
    rows = rows[order[np.isin(rows["stamp_ns"][order], moments_ns)]]
    return with_columns(rows, moment=np.searchsorted(moments_ns, rows["stamp_ns"]))


def _sampling_period_ns(rows: np.ndarray) -> float:
    """Of each id's own samples, since several people's may be stamped in turn."""
    order = np.lexsort((rows["stamp_ns"], rows["id"]))
    ids, steps = rows["id"][order], np.diff(rows["stamp_ns"][order])
    own = steps[(ids[1:] == ids[:-1]) & (steps > 0)]
    return float(np.median(own)) if len(own) else period_ns(np.unique(rows["stamp_ns"]))


def _frames_within(
    frames: Frames, period: float, start_ns: int, end_ns: int, reach_ns: int
) -> Ints:
    """The known frames, and those that the gaps between them had room for."""
    known = frames.stamps_ns
    if frames.span_ns:
        start_ns, end_ns = max(start_ns, frames.span_ns[0]), min(end_ns, frames.span_ns[1])
    known = known[(known >= start_ns - reach_ns) & (known <= end_ns + reach_ns)]
    if frames.is_complete or end_ns < start_ns:
        return known
    if not len(known):
        known = np.array([start_ns])
    first, last = int(known[0]), int(known[-1])
    before = first - round(max(first - start_ns + reach_ns / 2, 0) // period * period)
    after = last + round(max(end_ns - last + reach_ns / 2, 0) // period * period)
    return _filled(np.unique(np.concatenate([[before], known, [after]])), period)


def _filled(posts_ns: Ints, period: float) -> Ints:
    steps = np.diff(posts_ns)
    parts = np.where(steps > GAP_PERIODS * period, np.rint(steps / period), 1)
    if parts.sum() > MAX_MOMENTS:
        raise InputError(
            f"the times span {steps.sum() / NANOSECONDS / 3600:.0f} hours, or over {MAX_MOMENTS} "
            "frames; check that they are in seconds on one clock, or split the run"
        )
    post, part = _ranges(np.zeros(len(steps), int), parts.astype(int))
    between = posts_ns[post] + (steps[post] / parts[post] * part).astype(np.int64)
    return np.append(between, posts_ns[-1])


def _ranges(starts: Ints, stops: Ints) -> tuple[Ints, Ints]:
    """Every member of every range, after the index of its range."""
    counts = np.maximum(stops - starts, 0)
    owners = np.repeat(np.arange(len(counts)), counts)
    return owners, np.arange(len(owners)) - (np.cumsum(counts) - counts - starts)[owners]


def _brackets(
    ids: np.ndarray, stamps_ns: Ints, moments_ns: Ints, bridge_ns: int, reach_ns: int
) -> tuple[Ints, Ints, Ints, Floats]:
    """For samples in order of id and time: each moment that an id is known at, the samples before
    and after it, and how far it is from the one to the other.

    Beside a gap, a sample stands for the moments within `reach_ns`, and for no others.
    """
    is_linked = np.append((ids[1:] == ids[:-1]) & (np.diff(stamps_ns) <= bridge_ns), False)
    following = np.arange(len(stamps_ns)) + is_linked
    starts = np.where(np.roll(is_linked, 1), stamps_ns, stamps_ns - reach_ns)
    stops = np.where(is_linked, stamps_ns[following], stamps_ns + max(reach_ns, 1))
    before, moments = _ranges(*(np.searchsorted(moments_ns, ends) for ends in (starts, stops)))
    after = following[before]
    passed, whole = moments_ns[moments] - stamps_ns[before], stamps_ns[after] - stamps_ns[before]
    return moments, before, after, np.where(whole > 0, passed / np.maximum(whole, 1), 0).clip(0, 1)


def _resampled(rows: np.ndarray, moments_ns: Ints, bridge_ns: int, reach_ns: int) -> np.ndarray:
    if not len(rows):
        return with_columns(rows, moment=np.zeros(0, int))
    rows = rows[np.lexsort((rows["stamp_ns"], rows["id"]))]
    brackets: Sequence[np.ndarray] = _brackets(
        rows["id"], rows["stamp_ns"], moments_ns, bridge_ns, reach_ns
    )
    order = np.argsort(brackets[0], kind="stable")
    moments, before, after, shares = (values[order] for values in brackets)
    result = with_columns(rows[np.where(shares < 0.5, before, after)], moment=moments)
    result["stamp_ns"] = moments_ns[moments]
    for name in rows.dtype.names or ():
        if rows[name].dtype.kind == "f":
            first, change = rows[name][before], rows[name][after] - rows[name][before]
            circular = wrap if name in _BEARINGS else np.asarray
            between = circular(first + shares * circular(change))
            result[name] = np.where(shares > 0, between, first)  # the next may be unknown
    return result
