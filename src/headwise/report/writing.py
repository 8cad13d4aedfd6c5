"""From a folder of results to `metrics.json` and `report.html`."""

import json
import logging
import math
from collections.abc import Sequence
from os import PathLike
from pathlib import Path
from typing import Any

from headwise.errors import InputError
from headwise.evaluation.pose_truth import PoseChoice
from headwise.evaluation.requirements import Metrics, Requirement
from headwise.evaluation.result import Result
from headwise.evaluation.tracking import GATE_M
from headwise.evaluation.truth import TruthSource
from headwise.formats.results import METRICS, REPORT, result_folder
from headwise.report.content import Section
from headwise.report.faces import face_sections
from headwise.report.page import page
from headwise.report.room import room_sections
from headwise.report.swarm import swarm_sections

FORMAT_VERSION = 1
_HEADLINE_METRICS = 4

_log = logging.getLogger(__name__)

AnyPath = str | PathLike[str]


def evaluate(
    result: AnyPath,
    truth: AnyPath | None = None,
    *,
    poses: PoseChoice | None = None,
    time_offset_s: float = 0.0,
    gate_m: float = GATE_M,
    compare: AnyPath | None = None,
    require: Sequence[str] = (),
    out: AnyPath | None = None,
    overwrite: bool = False,
) -> dict[str, Any]:
    """Write both files in `out`, or else beside the result, and return what `metrics.json` holds.

    `truth` is a CSV file, a folder from `headwise simulate`, or a bag, whose `poses` may need
    choosing. `passed` tells whether all that `require` lists was met.
    """
    requirements = [Requirement.parse(text) for text in require]
    if not 0.01 <= gate_m <= 10:
        raise InputError(f"--gate is {gate_m:g}; give 0.01 to 10 metres")
    if truth is None and (time_offset_s or poses not in (None, PoseChoice())):
        raise InputError("there is no truth to choose poses from or to shift; add --truth")
    source = TruthSource(Path(truth), poses or PoseChoice(), time_offset_s) if truth else None
    results = [Result(Path(folder)) for folder in (result, compare) if folder is not None]
    if results[0].kind != results[-1].kind:
        raise InputError(
            f"{result} is from `headwise {results[0].kind}` and {compare} from "
            f"`headwise {results[1].kind}`; compare two runs of one command"
        )
    with result_folder(Path(out or results[0].folder), [METRICS, REPORT], overwrite) as drafts:
        document: dict[str, Any] = {"format_version": FORMAT_VERSION, "kind": results[0].kind}
        # Each result is dropped once it is summed up, so that two take no more memory than one.
        runs = {name: _sections(results.pop(0), source, gate_m) for name in _names(results)}
        metrics, *others = map(_metrics, runs.values())
        document |= metrics
        if others:
            document["compared"] = others[0]
        verdicts = [(r, r.value_in(metrics), r.is_met(metrics)) for r in requirements]
        document["requirements"] = [
            {"requirement": str(r), "value": value, "met": is_met} for r, value, is_met in verdicts
        ]
        document["passed"] = all(is_met for *_, is_met in verdicts)
        lines = [(_verdict(entry), entry["met"]) for entry in document["requirements"]]
        html = page(runs, source.describe() if source else "", lines)
        (drafts / METRICS).write_text(json.dumps(document, indent=2) + "\n", encoding="utf-8")
        (drafts / REPORT).write_bytes(html.encode(errors="replace"))  # a path need not be Unicode
    for section in next(iter(runs.values())):
        for warning in section.warnings:
            _log.warning("%s", warning[0].lower() + warning[1:].removesuffix("."))
    return document


def headline(document: dict[str, Any]) -> list[str]:
    """The first few metrics of each section, and then each requirement's verdict."""
    lines = []
    for name, section in document.items():
        if isinstance(section, dict) and name != "compared":
            known = [(key, value) for key, value in section.items() if value is not None]
            values = (f"{key} {_short(value)}" for key, value in known[:_HEADLINE_METRICS])
            lines += [f"{name}: {', '.join(values)}"] * bool(known)
    return lines + [_verdict(entry) for entry in document["requirements"]]


def _verdict(entry: dict[str, Any]) -> str:
    value = "unknown" if entry["value"] is None else f"{entry['value']:g}"
    return f"{'Met' if entry['met'] else 'Not met'}: {entry['requirement']} (it is {value})"


def _short(value: float) -> str:
    return str(value) if isinstance(value, int) else f"{value:.3g}"


def _sections(result: Result, source: TruthSource | None, gate_m: float) -> list[Section]:
    if result.kind == "room":
        return room_sections(result, source, gate_m)
    return (swarm_sections if result.kind == "swarm" else face_sections)(result, source)


def _names(results: Sequence[Result]) -> list[str]:
    """The shortest ends of their paths that differ."""
    paths = [result.folder.resolve().parts for result in results]
    for length in range(1, max(map(len, paths)) + 1):
        names = ["/".join(parts[-length:]) for parts in paths]
        if len(set(names)) == len(names):
            return names
    raise InputError(f"--compare names {results[0].folder} itself; give another run's folder")


def _metrics(sections: Sequence[Section]) -> Metrics:
    """Rounded, so that the last bits of a sum do not differ between machines."""

    def plain(value: float, unit: str) -> float | None:
        return (
            None if math.isnan(value) else int(value) if unit == "count" else round(float(value), 6)
        )

    return {
        section.name: {metric.name: plain(metric.value, metric.unit) for metric in section.metrics}
        for section in sections
        if section.metrics
    }
