"""The sections on each drone's place around the operator."""

import numpy as np

from headwise.evaluation.alignment import Frames, nearest, period_ns, require_overlap
from headwise.evaluation.pairing import Pairing, pair_places
from headwise.evaluation.result import Result
from headwise.evaluation.rows import as_rows, groups, mean, natural_order, percentile
from headwise.evaluation.swarm_scores import place_errors
from headwise.evaluation.truth import TruthSource
from headwise.report.content import HIGHER, LOWER, Curves, Listing, Metric, Section, Timeline, shown
from headwise.report.faces import coverage_metrics, face_sections
from headwise.report.plan import plan
from headwise.report.timing import timing_section
from headwise.report.worst import worst_moments

_MOST_CURVES = 10


def swarm_sections(result: Result, source: TruthSource | None) -> list[Section]:
    places, pairing = result.places, None
    rows_of = dict(groups(places["id"]))

    def frames(drone: str) -> Frames:
        return result.frames(places["stamp_ns"][rows_of.get(drone, slice(0))], drone)

    about = "A drone's angle is its bearing from the operator's nose, counter-clockwise."
    section = Section("swarm", "Swarm", about)
    if source:
        truth = source.places(result, natural_order({*rows_of, *result.cameras}))
        require_overlap(places["stamp_ns"], truth["stamp_ns"])
        pairing = pair_places(places, frames, truth)
    timeline = Timeline(places["stamp_ns"], *([pairing.moments_ns] if pairing else []))
    if pairing:
        _add_scores(section, pairing, timeline)
    section.metrics += [
        Metric("drones", "drones placed", len(rows_of), "count"),
        Metric("nearest_m", "nearest approach", percentile(places["range"], 0), "m"),
        Metric("too_close", "of rows are too close", mean(places["too_close"]), "share"),
    ]
    faces = face_sections(result, source)[:1]
    timing = timing_section(result, {name: frames(name).stamps_ns for name in rows_of}, timeline)
    if not len(places):
        section.warnings.append("The result places no drone.")
        return [section, *faces, timing]
    section.figures += [
        _by_drone("Range (m)", places, places["range"], timeline),
        _by_drone("Height above the face (m)", places, places["height"], timeline),
    ]
    return [section, _plan(places, pairing, timeline), *faces, timing]


def _by_drone(title: str, rows: np.ndarray, values: np.ndarray, timeline: Timeline) -> Curves:
    drones = list(groups(rows["id"]))[:_MOST_CURVES]
    return timeline.curves(title, {n: (rows["stamp_ns"][own], values[own]) for n, own in drones})


def _add_scores(section: Section, pairing: Pairing, timeline: Timeline) -> None:
    found, true = pairing.pairs
    errors = dict(zip(("angle", "range", "height"), place_errors(found, true).T, strict=True))
    angle_errors = np.degrees(errors["angle"])
    range_errors = errors["range"] / np.where(true["range"] > 0, true["range"], np.nan)
    section.metrics = [
        Metric("placed", "of true places estimated", mean(~pairing.is_missed), "share", HIGHER),
        Metric("angle_error_deg", "mean angle error", mean(angle_errors), "deg", LOWER),
        Metric("range_error", "mean range error", mean(range_errors), "share", LOWER),
        Metric("height_error_m", "mean height error", mean(errors["height"]), "short m", LOWER),
        *coverage_metrics(errors, found),
    ]
    for title, values in (
        ("Angle error (°)", angle_errors),
        ("Range error (%)", 100 * range_errors),
    ):
        if np.isfinite(values).any():
            section.figures.append(_by_drone(title, found, values, timeline))


def _plan(places: np.ndarray, pairing: Pairing | None, timeline: Timeline) -> Section:
    """Drones have clocks of their own, so each moment shows every drone's nearest row."""
    drones = [np.unique(places["stamp_ns"][own]) for _, own in groups(places["id"])]
    reach_ns = max(map(period_ns, drones))
    moments_ns, worst = max(drones, key=len), np.zeros(0, int)
    about = "The operator is at the origin, facing along +x. Discs are drones."
    section = Section("plan", "Plan", about)
    true = places[:0]
    if pairing:
        found, paired = pairing.pairs
        worst = worst_moments(found["stamp_ns"], place_errors(found, paired)[:, 0])
        moments_ns = np.union1d(moments_ns, found["stamp_ns"][worst])
        rows = [
            (f"{timeline.seconds(row['stamp_ns']):.2f} s", row["id"], _told(row), _told(label))
            for row, label in zip(found[worst], paired[worst], strict=True)
        ]
        seek_s = timeline.seconds(found["stamp_ns"][worst]).tolist()
        headings = ("Show", "Drone", "Estimated", "True")
        section.figures = [Listing("Worst moments", headings, rows, seek_s)] if rows else []
        section.title, section.about = "Plan and worst moments", f"{about} Rings are the truth."
        true, worst = pairing.true, np.searchsorted(moments_ns, found["stamp_ns"][worst])
    discs, rings = (_marks(rows, moments_ns, reach_ns) for rows in (places, true))
    times_s, operator = timeline.seconds(moments_ns), ("operator", 0.0, 0.0, 0.0)
    section.figures.insert(0, plan("Seen from above (m)", times_s, discs, rings, [operator], worst))
    return section


def _told(row: np.void) -> str:
    return f"{shown(np.degrees(row['angle']), 'deg')}, {shown(row['range'], 'm')}"


def _marks(rows: np.ndarray, moments_ns: np.ndarray, reach_ns: float) -> np.ndarray:
    rows = rows[np.isfinite(rows["angle"] + rows["range"])]
    rows = rows[np.argsort(rows["stamp_ns"], kind="stable")]
    chosen, moments = [np.zeros(0, int)], [np.zeros(0, int)]
    for _, own in groups(rows["id"]):
        indices, offsets_ns = nearest(moments_ns, rows["stamp_ns"][own])
        chosen.append(own[indices[offsets_ns <= reach_ns]])
        moments.append(np.flatnonzero(offsets_ns <= reach_ns))
    order = np.argsort(np.concatenate(moments), kind="stable")
    rows = rows[np.concatenate(chosen)[order]]
    level = np.sqrt(np.maximum(rows["range"] ** 2 - np.nan_to_num(rows["height"]) ** 2, 0))
    return as_rows(
        {
            "moment": np.concatenate(moments)[order],
            "id": rows["id"],
            "x": level * np.cos(rows["angle"]),
            "y": level * np.sin(rows["angle"]),
            "pan": np.full(len(rows), np.nan),
            "is_wrong": np.zeros(len(rows), bool),
            "target": np.full(len(rows), ""),
        }
    )
