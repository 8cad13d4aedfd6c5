"""How well the room's results agree with the truth."""

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import asdict, dataclass

import numpy as np

from headwise.arrays import Floats, Ints
from headwise.evaluation.tracking import GATE_M, TrackingScorer, TrackingScores
from headwise.geometry.angles import separation
from headwise.records import NANOSECONDS, Table, positions
from headwise.room.tables import HEAD_STATE

MAX_TIME_OFFSET_S = 0.1
# Free-running cameras space their sets unevenly, yet a whole missing frame must still count.
_REACH_PERIODS = 0.9
_NOBODY = np.zeros(0, HEAD_STATE)


@dataclass(frozen=True)
class RoomScores(TrackingScores):
    """Errors are over the heads that were paired with the truth; NaN where none can be told."""

    median_head_error_m: float
    class_accuracy: float
    mean_pan_error_deg: float
    mean_tilt_error_deg: float
    interval_coverage: float


def score_room(
    results: Iterable[Table], truth: Iterable[Table], gate_m: float = GATE_M
) -> RoomScores:
    """Score tables of `HEAD_STATE`, paired by `align_by_time`."""
    scorer = TrackingScorer(gate_m)
    found_rows, true_rows = [_NOBODY], [_NOBODY]
    for tracks, people in align_by_time(list(results), list(truth)):
        in_truth, in_result = scorer.add(
            people["id"], positions(people), tracks["id"], positions(tracks)
        )
        found_rows.append(tracks[in_result])
        true_rows.append(people[in_truth])
    found, true = np.concatenate(found_rows), np.concatenate(true_rows)

    head_errors = np.linalg.norm(positions(found) - positions(true), axis=1)
    pan_errors = separation(found["pan"], true["pan"])
    is_covered = np.heaviside(found["pan_interval"] - pan_errors, 1)  # NaN with no interval
    return RoomScores(
        **asdict(scorer.scores()),
        median_head_error_m=_summary(np.median, head_errors),
        class_accuracy=_summary(np.mean, found["pan_class"] == true["pan_class"]),
        mean_pan_error_deg=math.degrees(_summary(np.mean, pan_errors)),
        mean_tilt_error_deg=math.degrees(_summary(np.mean, np.abs(found["tilt"] - true["tilt"]))),
        interval_coverage=_summary(np.mean, is_covered),
    )


def align_by_time(
    results: Sequence[Table], truth: Sequence[Table]
) -> list[tuple[np.ndarray, np.ndarray]]:
    """The rows of the result and of the truth at each moment to score, in order of time.

    Each true table meets the nearest result less than a frame away, or an empty one. A file has no
    rows for an empty room, so a result in a gap of the truth meets an empty truth.
    """
    results, truth = (sorted(tables, key=lambda t: t.stamp_ns) for tables in (results, truth))
    result_ns, true_ns = (np.array([t.stamp_ns for t in ts], np.int64) for ts in (results, truth))
    period_ns = max(_period_ns(true_ns), _period_ns(result_ns))
    reach_ns = min(_REACH_PERIODS * period_ns, MAX_TIME_OFFSET_S * NANOSECONDS)

    moments = []
    for table, nearest, offset_ns in zip(truth, *_nearest(true_ns, result_ns), strict=True):
        is_in_time = offset_ns <= reach_ns
        moments.append(
            (table.stamp_ns, results[nearest].rows if is_in_time else _NOBODY, table.rows)
        )
    gap_ns = max(reach_ns, _REACH_PERIODS * _period_ns(true_ns))  # sparse labels are no gap
    for table, offset_ns in zip(results, _nearest(result_ns, true_ns)[1], strict=True):
        if offset_ns > gap_ns:
            moments.append((table.stamp_ns, table.rows, _NOBODY))
    return [(found, true) for _, found, true in sorted(moments, key=lambda moment: moment[0])]


def _period_ns(stamps_ns: Ints) -> float:
    return float(np.median(np.diff(stamps_ns))) if len(stamps_ns) > 1 else 0.0


def _nearest(stamps_ns: Ints, among_ns: Ints) -> tuple[Ints, Floats]:
    """For each stamp, the index of the nearest of some sorted others, and how far that is."""
    if not len(among_ns):
        return np.zeros(len(stamps_ns), int), np.full(len(stamps_ns), np.inf)
    indices = np.searchsorted(among_ns[:-1] + np.diff(among_ns) // 2, stamps_ns)
    return indices, np.abs(among_ns[indices] - stamps_ns).astype(float)


def _summary(statistic: Callable[[Floats], np.floating], values: np.ndarray) -> float:
    known = values[np.isfinite(values)]
    return float(statistic(known)) if len(known) else math.nan
