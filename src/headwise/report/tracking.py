"""The section on where heads are."""

import numpy as np

from headwise.arrays import Ints
from headwise.evaluation.pairing import Pairing
from headwise.evaluation.rows import groups, mean, percentile, ratio
from headwise.evaluation.tracking import TrackingScores
from headwise.records import NANOSECONDS, positions
from headwise.report.content import HIGHER, LOWER, Metric, Section, Timeline, histogram
from headwise.report.floor import error_map, presence_map

_COUNT_TITLE = "People"


def tracking_section(heads: np.ndarray, frames_ns: Ints, timeline: Timeline) -> Section:
    """What can be said without truth, of rows with their `moment` among the frames."""
    counts = np.bincount(heads["moment"], minlength=len(frames_ns))
    lives_ns = np.array([np.ptp(heads["stamp_ns"][rows]) for _, rows in groups(heads["id"])])
    section = Section("tracking", "Tracking", "Where heads were followed, and for how long.")
    section.metrics = [
        Metric("tracks", "tracks", len(lives_ns), "count"),
        Metric("most_people", "most people at once", counts.max(initial=0), "count"),
        Metric(
            "median_track_s", "median track's life", percentile(lives_ns / NANOSECONDS, 50), "s"
        ),
    ]
    if len(heads):
        section.figures = [
            timeline.curves(_COUNT_TITLE, {"tracked": (frames_ns, counts)}),
            presence_map("Where heads were (% of rows)", heads),
        ]
    else:
        section.warnings.append("The result has no heads.")
    return section


def add_scores(
    section: Section,
    pairing: Pairing,
    scores: TrackingScores,
    result_rows: int,
    gate_m: float,
    timeline: Timeline,
) -> None:
    found, true = pairing.pairs
    errors = np.linalg.norm(np.nan_to_num(positions(found) - positions(true)), axis=1)
    scored = ratio(len(pairing.found), result_rows)
    section.about = (
        f"A track stands for a person while it is within {100 * gate_m:g} cm of their head. MOTA "
        "counts misses, false tracks and switches; IDF1 asks that each person keep one track."
    )
    section.metrics[:0] = [
        Metric("mota", "MOTA", scores.mota, "share", HIGHER),
        Metric("idf1", "IDF1", scores.idf1, "share", HIGHER),
        Metric("median_error_m", "median position error", percentile(errors, 50), "short m", LOWER),
        Metric("mean_error_m", "mean position error", mean(errors), "short m", LOWER),
        Metric("truths", "true heads, over all frames", scores.truths, "count"),
        Metric("misses", "misses", scores.misses, "count", LOWER),
        Metric("false_positives", "false positives", scores.false_positives, "count", LOWER),
        Metric("switches", "identity switches", scores.switches, "count", LOWER),
        Metric("scored", "of the result has truth", scored, "share"),
    ]
    if scored < 0.9:
        section.warnings.append(f"The truth covers {scored:.0%} of the result's rows.")
    if np.isnan(pairing.true["z"]).any():
        section.warnings.append("The truth lacks z, so distances are measured on the floor.")
    if result_rows and len(found) <= 0.1 * min(len(pairing.found), len(pairing.true)):
        section.warnings.append(
            "Few tracks or none come near the truth; check that it is in metres, in the "
            "calibration's frame and on the cameras' clock."
        )
    stamps_ns, sides = pairing.moments_ns, {"tracked": pairing.found, "true": pairing.true}
    counts = {n: (stamps_ns, np.bincount(sides[n]["moment"], None, len(stamps_ns))) for n in sides}
    section.figures[:1] = [timeline.curves(_COUNT_TITLE, counts)]
    if len(found):
        edges = np.linspace(0, 100 * gate_m, 16)[1:-1].round(3)
        section.figures[1:1] = [
            histogram("Position error (% of heads)", "up to (cm)", 100 * errors, edges),
            error_map("Mean position error over the floor (cm)", true, 100 * errors),
        ]
