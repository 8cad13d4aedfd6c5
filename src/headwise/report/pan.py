"""The section on which way heads face."""

import numpy as np

from headwise.evaluation.pairing import Pairing
from headwise.evaluation.rows import binned_means, mean, percentile, share_within
from headwise.geometry.angles import CLASS_CENTRES, PAN_CLASSES, separation
from headwise.report.content import HIGHER, LOWER, Curves, Grid, Metric, Section, histogram
from headwise.report.floor import error_map

_CLASSES = [f"{centre:.0f}°" for centre in np.degrees(CLASS_CENTRES)]
_CONFIDENCE_EDGES = np.arange(1, 10) / 10


def pan_section(heads: np.ndarray, pairing: Pairing | None) -> Section:
    about = "Pan is the way that a head faces, counter-clockwise from +x, in classes of 45°."
    section = Section("pan", "Pan", about)
    intervals = np.degrees(heads["pan_interval"])
    if pairing:
        _add_scores(section, *pairing.pairs)
    section.metrics += [
        Metric("mean_interval_deg", "mean 90% interval, ±", mean(intervals), "deg"),
        Metric("mean_confidence", "mean confidence", mean(heads["confidence"]), "share"),
    ]
    classes = heads["pan_class"][heads["pan_class"] >= 0]
    if len(classes) and not section.figures:
        shares = 100 * np.bincount(classes, minlength=PAN_CLASSES) / len(classes)
        section.figures = [
            Curves("Directions (% of heads)", "pan", _CLASSES, {"": shares}),
            histogram(
                "Confidence (% of heads)", "up to", heads["confidence"], _CONFIDENCE_EDGES, "1"
            ),
        ]
    return section


def _add_scores(section: Section, found: np.ndarray, true: np.ndarray) -> None:
    errors = np.degrees(separation(found["pan"], true["pan"]))
    tilt_errors = np.degrees(np.abs(found["tilt"] - true["tilt"]))
    is_classed = (true["pan_class"] >= 0) & (found["pan_class"] >= 0)
    said, meant = found["pan_class"][is_classed], true["pan_class"][is_classed]
    coverage = share_within(errors, np.degrees(found["pan_interval"]))
    section.about += " Scores are over the heads that were paired with the truth."
    section.metrics = [
        Metric("accuracy", "class accuracy", mean(said == meant), "share", HIGHER),
        Metric("mean_error_deg", "mean error", mean(errors), "deg", LOWER),
        Metric("median_error_deg", "median error", percentile(errors, 50), "deg", LOWER),
        Metric("within_45_deg", "within 45°", share_within(errors, 45), "share", HIGHER),
        Metric("interval_coverage", "within the 90% interval", coverage, "share"),
        Metric("mean_tilt_error_deg", "mean tilt error", mean(tilt_errors), "deg", LOWER),
    ]
    if len(found) and not is_classed.any():
        section.warnings.append("The truth has no pan_deg or pan_class, so pan is not scored.")
    if is_classed.any():
        counts = np.bincount(meant * PAN_CLASSES + said, minlength=PAN_CLASSES**2)
        counts = counts.reshape(PAN_CLASSES, PAN_CLASSES)
        shares = np.where(counts, 100 * counts / counts.sum(1, keepdims=True).clip(1), np.nan)
        title = "Confusion (% of each true class)"
        section.figures.append(Grid(title, "estimated", "true", _CLASSES, _CLASSES, shares))
    if np.isfinite(errors).any():
        edges = np.array([5, 10, 15, 20, 25, 30, 35, 40, 45, 90])
        views = found["views"].clip(max=8)
        by_views = binned_means(views, errors, views.max() + 1)
        labels = [str(count) for count in range(len(by_views))]
        section.figures += [
            error_map("Mean pan error over the floor (°)", true, errors),
            histogram("Pan error (% of heads)", "up to (°)", errors, edges, "180"),
            Curves(
                "Mean pan error by views (°)", "cameras that see the head", labels, {"": by_views}
            ),
        ]
