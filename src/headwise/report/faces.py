"""The sections on faces, in footage or in stills."""

from collections.abc import Mapping
from itertools import pairwise

import numpy as np

from headwise.arrays import Floats
from headwise.evaluation.alignment import Frames, require_overlap
from headwise.evaluation.pairing import Pairing, pair_filmed_faces, pair_still_faces
from headwise.evaluation.result import Result
from headwise.evaluation.rows import (
    binned_means,
    groups,
    mean,
    natural_order,
    percentile,
    share_within,
)
from headwise.evaluation.truth import TruthSource
from headwise.face.tables import DEVIATIONS_90
from headwise.geometry.angles import separation
from headwise.report.content import (
    HIGHER,
    LOWER,
    Curves,
    Grid,
    Listing,
    Metric,
    Section,
    Timeline,
    shown,
)
from headwise.report.timing import timing_section
from headwise.report.worst import worst_moments

_YAWS = np.arange(-90, 91, 15)
_YAW_LABELS = [f"{yaw}" for yaw in _YAWS]
_DISTANCE_EDGES_M = np.array([1, 1.5, 2, 2.5, 3, 4, 5])
_DISTANCE_LABELS = ["< 1", *(f"{a:g}–{b:g}" for a, b in pairwise(_DISTANCE_EDGES_M)), "> 5"]
_MOST_CURVES = 6


def face_sections(result: Result, source: TruthSource | None) -> list[Section]:
    """The face section, and the timing of the faces' cameras unless they are stills."""
    if (faces := result.faces) is None:
        return []
    rows_of = dict(groups(faces["source"]))
    sources = natural_order({*rows_of, *result.cameras})
    truth = source.faces(result, sources) if source else None
    is_still = not faces["stamp_ns"].any() and (len(faces) > 0 or _is_untimed(truth))

    def frames(name: str) -> Frames:
        return result.frames(faces["stamp_ns"][rows_of.get(name, slice(0))], name)

    about = "Yaw is 0 when a face looks at the camera, and positive towards the image's right."
    section, timeline = Section("face", "Faces", about), Timeline(faces["stamp_ns"])
    if truth is not None and is_still:
        _add_scores(section, pair_still_faces(faces, truth), None)
    elif truth is not None:
        require_overlap(faces["stamp_ns"], truth["stamp_ns"])
        _add_scores(section, pair_filmed_faces(faces, frames, truth), timeline)
    _describe(section, faces, None if is_still else timeline)
    frames_ns = {} if is_still else {name: frames(name).stamps_ns for name in sources}
    timing = timing_section(result, frames_ns, timeline)
    return [section, timing] if timing.metrics else [section]


def _is_untimed(truth: np.ndarray | None) -> bool:
    return truth is None or not truth["stamp_ns"].any()


def _describe(section: Section, faces: np.ndarray, timeline: Timeline | None) -> None:
    tracks = dict(groups(np.char.add(np.char.add(faces["source"], " #"), faces["id"])))
    section.metrics += [
        Metric("faces", "faces or tracks", len(tracks), "count"),
        Metric("median_distance_m", "median distance", percentile(faces["distance"], 50), "m"),
        Metric("mean_confidence", "mean confidence", mean(faces["confidence"]), "share"),
    ]
    if not len(faces):
        section.warnings.append("The result has no faces.")
        return
    if not section.figures:
        section.figures = [
            _by_yaw("Yaw (% of faces)", "yaw (°)", faces),
            _by_distance("Distance (% of faces)", "distance (m)", faces),
        ]
    if timeline:
        longest = natural_order(sorted(tracks, key=lambda n: -len(tracks[n]))[:_MOST_CURVES])
        for title, values in (
            ("Yaw (°)", np.degrees(faces["yaw"])),
            ("Distance (m)", faces["distance"]),
        ):
            series = {n: (faces["stamp_ns"][tracks[n]], values[tracks[n]]) for n in longest}
            section.figures.append(timeline.curves(f"{title} of the longest tracks", series))


def _add_scores(section: Section, pairing: Pairing, timeline: Timeline | None) -> None:
    found, true = pairing.pairs
    errors = {
        "yaw": separation(found["yaw"], true["yaw"]),
        "tilt": np.abs(found["tilt"] - true["tilt"]),
        "distance": np.abs(found["distance"] - true["distance"]),
    }
    yaw_errors = np.degrees(errors["yaw"])
    distance_errors = errors["distance"] / np.where(true["distance"] > 0, true["distance"], np.nan)
    is_facing = ~(np.abs(pairing.true["yaw"]) > np.radians(90.01))
    is_found = ~pairing.is_missed
    section.about += " Faces that are turned by over 90° need not be found."
    section.metrics = [
        Metric("found", "of true faces found", mean(is_found[is_facing]), "share", HIGHER),
        Metric("yaw_error_deg", "mean yaw error", mean(yaw_errors), "deg", LOWER),
        Metric("tilt_error_deg", "mean tilt error", mean(np.degrees(errors["tilt"])), "deg", LOWER),
        Metric("distance_error", "mean distance error", mean(distance_errors), "share", LOWER),
        *coverage_metrics(errors, found),
        Metric("truths", "true faces, over all frames", is_facing.sum(), "count"),
        Metric("unmatched", "found, but not in the truth", pairing.is_false.sum(), "count", LOWER),
    ]
    if not len(found):
        section.warnings.append("No face lies on a true one; check the truth's u, v and times.")
        return
    figures = section.figures
    if np.isfinite(yaw_errors).any():
        figures.append(_by_yaw("Mean yaw error (°)", "true yaw (°)", true, yaw_errors))
        facing, share = pairing.true[is_facing], 100.0 * is_found[is_facing]
        figures.append(_by_yaw("Faces found (%)", "true yaw (°)", facing, share))
    if np.isfinite(yaw_errors + distance_errors).any():
        figures.append(_error_grid(true, yaw_errors))
    if np.isfinite(distance_errors).any():
        title = "Mean distance error (%)"
        figures.append(_by_distance(title, "true distance (m)", true, 100 * distance_errors))
    badness = yaw_errors if np.isfinite(yaw_errors).any() else distance_errors
    worst = worst_moments(found["stamp_ns"], badness, is_timed=timeline is not None)
    if len(worst):
        figures.append(_worst_faces(found[worst], true[worst], timeline))


def _yaw_bins(rows: np.ndarray) -> np.ndarray:
    return np.digitize(np.degrees(rows["yaw"]), (_YAWS[1:] + _YAWS[:-1]) / 2)


def _by_yaw(title: str, x_title: str, rows: np.ndarray, values: Floats | None = None) -> Curves:
    bars = _bars(_yaw_bins(rows), np.isfinite(rows["yaw"]), len(_YAWS), values)
    return Curves(title, x_title, _YAW_LABELS, {"": bars})


def _by_distance(
    title: str, x_title: str, rows: np.ndarray, values: Floats | None = None
) -> Curves:
    bins = np.digitize(rows["distance"], _DISTANCE_EDGES_M)
    bars = _bars(bins, np.isfinite(rows["distance"]), len(_DISTANCE_LABELS), values)
    return Curves(title, x_title, _DISTANCE_LABELS, {"": bars})


def _bars(bins: np.ndarray, is_known: np.ndarray, count: int, values: Floats | None) -> Floats:
    """The mean value in each bin, or else each bin's percentage of the rows."""
    if values is None:
        return 100 * np.bincount(bins[is_known], minlength=count) / max(is_known.sum(), 1)
    return binned_means(bins[is_known], values[is_known], count)


def _error_grid(true: np.ndarray, errors: Floats) -> Grid:
    cells = np.digitize(true["distance"], _DISTANCE_EDGES_M) * len(_YAWS) + _yaw_bins(true)
    count = len(_DISTANCE_LABELS) * len(_YAWS)
    means = _bars(cells, np.isfinite(true["distance"]), count, errors).reshape(-1, len(_YAWS))
    title = "Mean yaw error over angle and distance (°)"
    axes = "true yaw (°)", "true distance (m)", _YAW_LABELS, _DISTANCE_LABELS[::-1]
    return Grid(title, *axes, means[::-1], is_error=True)


def _worst_faces(found: np.ndarray, true: np.ndarray, timeline: Timeline | None) -> Listing:
    def told(row: np.void) -> str:
        yaw, distance = shown(np.degrees(row["yaw"]), "deg"), shown(row["distance"], "m")
        return ", ".join(part for part in (yaw, distance) if part != shown(None, "m"))

    rows = [
        (
            row["source"] + (f" at {timeline.seconds(row['stamp_ns']):.2f} s" if timeline else ""),
            told(row),
            told(label),
        )
        for row, label in zip(found, true, strict=True)
    ]
    return Listing("Worst faces", ("Where", "Estimated", "True"), rows)


def coverage_metrics(errors: Mapping[str, Floats], found: np.ndarray) -> list[Metric]:
    """How often each error is within the 90% interval that its column `NAME_spread` gives."""
    return [
        Metric(
            f"{name}_coverage",
            f"{name} within its 90% interval",
            share_within(errors[name], DEVIATIONS_90 * found[f"{name}_spread"]),
            "share",
        )
        for name in errors
    ]
