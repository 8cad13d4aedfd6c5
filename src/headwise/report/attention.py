"""The section on who looked at whom."""

from collections import Counter

import numpy as np

from headwise.evaluation.looks import look_of_rows, score_looks, targets_of_rows
from headwise.evaluation.pairing import Pairing
from headwise.evaluation.result import Result
from headwise.evaluation.rows import mean, natural_order
from headwise.records import NANOSECONDS
from headwise.report.content import HIGHER, Grid, Lanes, Listing, Metric, Section, Timeline

_MOST_NAMES, _LANE_STEPS, _MOST_CONVERSATIONS = 14, 240, 8


def attention_section(
    result: Result,
    heads: np.ndarray,
    timeline: Timeline,
    pairing: Pairing | None,
    true_looks: np.ndarray | None,
) -> Section:
    looks = result.looks
    assert looks is not None
    about = "Who looked at whom or at what, judging by the way that heads face."
    section = Section("attention", "Attention", about)
    if pairing and true_looks is not None:
        section.about += " True looks have the truth's own ids, which need not be the tracks'."
        scores = score_looks(pairing, looks, true_looks)
        section.metrics = [
            Metric(name, f"{label}, over frames", scores[name], "share", HIGHER)
            for name, label in (("f1", "F1"), ("precision", "precision"), ("recall", "recall"))
        ]
    look_of = look_of_rows(heads, looks)
    is_mutual = np.append(looks["mutual"], 0)[look_of] > 0
    section.metrics += [
        Metric("looks", "looks", len(looks), "count"),
        Metric("looking", "of the time spent looking", mean(look_of >= 0), "share"),
        Metric("mutual", "spent looking at each other", mean(is_mutual), "share"),
    ]
    for title, shown in (("Looks", looks), ("True looks", true_looks)):
        if shown is not None and len(shown):
            section.figures += [
                _lanes(f"{title} over time, by who looks", shown, timeline),
                _totals(f"{title} in all (s)", shown),
            ]
    if (talks := result.conversations) is not None:
        section.metrics.append(Metric("conversations", "conversations", len(talks), "count"))
        if len(talks):
            section.figures.append(_longest(talks, timeline))
    if len(np.unique(looks["id"])) > _MOST_NAMES:
        section.about += f" The charts show the {_MOST_NAMES} tracks that looked longest."
    return section


def _seconds(spans: np.ndarray) -> np.ndarray:
    return (spans["end_ns"] - spans["start_ns"]).clip(0) / NANOSECONDS


def _busiest(looks: np.ndarray, column: str) -> list[str]:
    names, codes = np.unique(looks[column], return_inverse=True)
    order = np.argsort(-np.bincount(codes, _seconds(looks)), kind="stable")
    return natural_order(names[order[:_MOST_NAMES]].tolist())


def _totals(title: str, looks: np.ndarray) -> Grid:
    totals: Counter[tuple[str, str]] = Counter()
    for pair, seconds in zip(looks[["id", "target"]].tolist(), _seconds(looks), strict=True):
        totals[pair] += seconds
    people = _busiest(looks, "id")
    targets = _busiest(looks[np.isin(looks["id"], people)], "target")
    values = np.array([[totals[person, t] or np.nan for t in targets] for person in people])
    decimals = int(max(totals.values()) < 100)
    return Grid(title, "looked at", "who looks", targets, people, values, decimals)


def _lanes(title: str, looks: np.ndarray, timeline: Timeline) -> Lanes:
    """Each lane shows the look that is under way at each of a few hundred steps."""
    edges_s = np.linspace(*timeline.span_s, _LANE_STEPS + 1)
    steps = np.zeros(_LANE_STEPS, [("id", looks["id"].dtype), ("stamp_ns", np.int64)])
    steps["stamp_ns"] = timeline.origin_ns + (
        (edges_s[1:] + edges_s[:-1]) * NANOSECONDS / 2
    ).astype(np.int64)
    lanes = {}
    for person in _busiest(looks, "id"):
        steps["id"] = person
        targets = targets_of_rows(steps, looks[looks["id"] == person])
        starts = np.flatnonzero(np.append(True, targets[1:] != targets[:-1]))
        lanes[person] = [
            (edges_s[start], edges_s[end], str(targets[start]))
            for start, end in zip(starts, [*starts[1:], _LANE_STEPS], strict=True)
            if targets[start]
        ]
    return Lanes(title, timeline.span_s, lanes)


def _longest(talks: np.ndarray, timeline: Timeline) -> Listing:
    talks = talks[np.argsort(-_seconds(talks), kind="stable")[:_MOST_CONVERSATIONS]]
    starts_s = timeline.seconds(talks["start_ns"]).tolist()
    rows = [
        (f"{start_s:.2f} s", f"{seconds:.1f} s", members.replace(" ", ", "))
        for start_s, seconds, members in zip(
            starts_s, _seconds(talks), talks["members"], strict=True
        )
    ]
    return Listing("Longest conversations", ("Show", "Lasts", "Tracks"), rows, starts_s)
