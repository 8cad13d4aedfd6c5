"""The sections of a room's report."""

import numpy as np

from headwise.arrays import Floats, Ints
from headwise.evaluation.alignment import at_moments, require_overlap
from headwise.evaluation.looks import targets_of_rows
from headwise.evaluation.pairing import Pairing, pair_heads
from headwise.evaluation.result import Result
from headwise.evaluation.rows import binned_peaks, with_columns
from headwise.evaluation.truth import TruthSource
from headwise.geometry.angles import pan_and_tilt, separation
from headwise.geometry.level import spell_direction
from headwise.report.attention import attention_section
from headwise.report.content import Listing, Section, Timeline
from headwise.report.pan import pan_section
from headwise.report.plan import Fixture, plan
from headwise.report.timing import timing_section
from headwise.report.tracking import add_scores, tracking_section
from headwise.report.worst import some_of, worst_moments

_WRONG_PAN = np.radians(45)
_PLAN_TITLE = "Seen from above (m)"
_PLAN_ABOUT = "Discs are tracks, with the way that they face. Dotted lines are looks."


def room_sections(result: Result, source: TruthSource | None, gate_m: float) -> list[Section]:
    heads = result.read_heads()
    frames = result.frames(heads["stamp_ns"])
    heads, pairing = at_moments(heads, frames.stamps_ns), None
    if source:
        truth = source.heads(result)
        require_overlap(frames.stamps_ns, truth.rows["stamp_ns"])
        pairing, scores = pair_heads(heads, frames, truth, gate_m)
    timeline = Timeline(frames.stamps_ns, *([pairing.moments_ns] if pairing else []))
    tracking = tracking_section(heads, frames.stamps_ns, timeline)
    if pairing:
        add_scores(tracking, pairing, scores, len(heads), gate_m, timeline)
    if not result.level.is_identity:
        up, zero = map(spell_direction, (result.level.axes[2], result.level.zero))
        tracking.about += f" Up is {up} in the calibration; on this page, +x is its {zero}."
    sections = [tracking, pan_section(heads, pairing)]
    if pairing and len(pairing.moments_ns):
        sections.append(_scored_plan(result, pairing, timeline))
    elif len(heads):
        marks = _marks(heads, np.zeros(len(heads), bool), result.looks)
        times_s, none = timeline.seconds(frames.stamps_ns), np.zeros(0, int)
        figure = plan(_PLAN_TITLE, times_s, marks, marks[:0], _fixtures(result), none)
        sections.append(Section("plan", "Floor plan", _PLAN_ABOUT, figures=[figure]))
    if result.looks is not None:
        true_looks = source.looks() if source else None
        sections.append(attention_section(result, heads, timeline, pairing, true_looks))
    return [*sections, timing_section(result, {"": frames.stamps_ns}, timeline)]


def _scored_plan(result: Result, pairing: Pairing, timeline: Timeline) -> Section:
    found, true = pairing.pairs
    count, pan_errors = len(pairing.moments_ns), separation(found["pan"], true["pan"])
    faults = [
        pairing.true["moment"][pairing.is_missed],
        pairing.found["moment"][pairing.is_false],
        found["moment"][pairing.is_switch | (pan_errors > _WRONG_PAN)],
    ]
    badness = np.bincount(np.concatenate(faults), minlength=count).astype(float)
    badness += np.nan_to_num(binned_peaks(found["moment"], pan_errors, count)) / (2 * np.pi)
    worst = worst_moments(pairing.moments_ns, badness)
    times_s = timeline.seconds(pairing.moments_ns)
    marks = _marks(pairing.found, pairing.is_false, result.looks)
    true_marks = _marks(pairing.true, pairing.is_missed, None)
    rows = [(f"{times_s[m]:.2f} s", _faults(pairing, pan_errors, m)) for m in worst.tolist()]
    about = f"{_PLAN_ABOUT} Rings are the truth, and red marks a missed person or a false track."
    section = Section("plan", "Floor plan and worst moments", about)
    section.figures.append(plan(_PLAN_TITLE, times_s, marks, true_marks, _fixtures(result), worst))
    if rows:
        seek_s = times_s[worst].tolist()
        section.figures.append(Listing("Worst moments", ("Show", "What is wrong"), rows, seek_s))
    return section


def _faults(pairing: Pairing, pan_errors: Floats, moment: int) -> str:
    missed = pairing.true["id"][pairing.is_missed & (pairing.true["moment"] == moment)]
    false = pairing.found["id"][pairing.is_false & (pairing.found["moment"] == moment)]
    found, true = pairing.pairs
    pairs: Ints = np.flatnonzero(found["moment"] == moment)
    switched = true["id"][pairs[pairing.is_switch[pairs]]]
    named = (("missed person", missed), ("false track", false), ("new track for person", switched))
    faults = [f"{what} {some_of(ids)}" for what, ids in named if len(ids)]
    if np.isfinite(pan_errors[pairs]).any():
        pair = pairs[np.nanargmax(pan_errors[pairs])]
        if pan_errors[pair] > _WRONG_PAN or not faults:
            faults.append(
                f"track {found['id'][pair]}'s pan is {np.degrees(pan_errors[pair]):.0f}° off"
            )
    return "; ".join(faults)


def _marks(rows: np.ndarray, is_wrong: np.ndarray, looks: np.ndarray | None) -> np.ndarray:
    targets = np.full(len(rows), "") if looks is None else targets_of_rows(rows, looks)
    return with_columns(rows[["moment", "id", "x", "y", "pan"]], is_wrong=is_wrong, target=targets)


def _fixtures(result: Result) -> list[Fixture]:
    if not result.rig:
        return []
    cameras = [
        (c.name, c.position[0], c.position[1], float(pan_and_tilt(c.rotation[2])[0]))
        for c in result.rig.cameras
    ]
    return cameras + [(name, x, y, np.nan) for name, (x, y, _) in result.rig.targets.items()]
