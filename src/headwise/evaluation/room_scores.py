"""How well the room's results agree with the truth."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass

import numpy as np

from headwise.evaluation.alignment import GAP_PERIODS, nearest, period_ns
from headwise.evaluation.rows import mean, share_within, summary
from headwise.evaluation.tracking import GATE_M, TrackingScorer, TrackingScores
from headwise.geometry.angles import separation
from headwise.records import NANOSECONDS, Table, positions
from headwise.room.tables import HEAD_STATE

MAX_TIME_OFFSET_S = 0.1
_REACH_PERIODS = GAP_PERIODS / 2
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
    return RoomScores(
        **asdict(scorer.scores()),
        median_head_error_m=summary(np.median, head_errors),
        class_accuracy=mean(found["pan_class"] == true["pan_class"]),
        mean_pan_error_deg=math.degrees(mean(pan_errors)),
        mean_tilt_error_deg=math.degrees(mean(np.abs(found["tilt"] - true["tilt"]))),
        interval_coverage=share_within(pan_errors, found["pan_interval"]),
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
    longer_ns = max(period_ns(true_ns), period_ns(result_ns))
    reach_ns = min(_REACH_PERIODS * longer_ns, MAX_TIME_OFFSET_S * NANOSECONDS)

    moments = []
    for table, index, offset_ns in zip(truth, *nearest(true_ns, result_ns), strict=True):
        is_in_time = offset_ns <= reach_ns
        moments.append((table.stamp_ns, results[index].rows if is_in_time else _NOBODY, table.rows))
    gap_ns = max(reach_ns, _REACH_PERIODS * period_ns(true_ns))  # sparse labels are no gap
    for table, offset_ns in zip(results, nearest(result_ns, true_ns)[1], strict=True):
        if offset_ns > gap_ns:
            moments.append((table.stamp_ns, table.rows, _NOBODY))
    return [(found, true) for _, found, true in sorted(moments, key=lambda moment: moment[0])]
