"""The page: one file, which asks the network for nothing."""

import base64
import hashlib
import math
from collections.abc import Mapping, Sequence
from importlib.resources import files
from xml.etree.ElementTree import Element, tostring

from headwise.report.charts import draw, scale_of
from headwise.report.content import Metric, Plan, Section, shown
from headwise.report.markup import tag

Runs = Mapping[str, Sequence[Section]]
"""The sections of one run or of two, by the run's name."""


def page(runs: Runs, truth: str, verdicts: Sequence[tuple[str, bool]]) -> str:
    """`truth` says what was scored against, if anything. A verdict is a line and if it passed."""
    assets = files(__package__) / "assets"
    style, script = ((assets / n).read_text(encoding="utf-8") for n in ("report.css", "plan.js"))
    digest = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
    policy = f"default-src 'none'; style-src 'unsafe-inline'; script-src 'sha256-{digest}'"
    title = " and ".join(runs)
    head = [
        tag("meta", charset="utf-8"),
        tag("meta", http_equiv="Content-Security-Policy", content=policy),
        tag("meta", name="viewport", content="width=device-width, initial-scale=1"),
        tag("title", f"{title} · headwise"),
        tag("style", style),
    ]
    by_name = [{section.name: section for section in sections} for sections in runs.values()]
    firsts = {name: s for sections in by_name for name, s in sections.items()}
    banner = [
        tag("p", "headwise report", class_="brand"),
        tag("h1", title),
        tag(
            "p", f"Scored against {truth}" if truth else "No truth was given, so nothing is scored"
        ),
    ]
    if verdicts:
        lines = [tag("li", line, class_="met" if is_met else "unmet") for line, is_met in verdicts]
        banner.append(tag("ul", lines, class_="verdicts"))
    sections = [_section(list(runs), [run.get(name) for run in by_name]) for name in firsts]
    body = [
        tag("header", banner),
        tag("nav", [tag("a", s.title, href=f"#{s.name}") for s in firsts.values()]),
        tag("main", sections),
        tag("script", script),
    ]
    document = tag("html", [tag("head", head), tag("body", body)], lang="en")
    return f"<!doctype html>\n{tostring(document, encoding='unicode', method='html')}\n"


def _section(names: list[str], versions: list[Section | None]) -> Element:
    first = next(section for section in versions if section)
    versions_known = [section or Section("", "", "") for section in versions]
    parts = [tag("h2", first.title), tag("p", first.about, class_="about")]
    for name, section in zip(names, versions_known, strict=True):
        prefix = f"{name}: " if len(names) > 1 else ""
        parts += [tag("p", prefix + line, class_="warning") for line in section.warnings]
    if any(section.metrics for section in versions_known):
        is_alone = len(names) == 1
        parts.append(_tiles(first) if is_alone else _comparison(names, first.name, versions_known))
    return tag("section", [*parts, _figures(names, versions_known)], id=first.name)


def _tiles(section: Section) -> Element:
    tiles = [
        tag(
            "div",
            [tag("dd", shown(metric.value, metric.unit)), tag("dt", metric.label)],
            title=f"{section.name}.{metric.name}",
        )
        for metric in section.metrics
        if not math.isnan(metric.value)
    ]
    return tag("dl", tiles, class_="tiles")


def _comparison(names: list[str], key: str, sections: list[Section]) -> Element:
    own, other = ({metric.name: metric for metric in section.metrics} for section in sections)
    rows = []
    for name, metric in {**own, **other}.items():
        first, second = (run[name].value if name in run else math.nan for run in (own, other))
        if not (math.isnan(first) and math.isnan(second)):
            cells = [tag("td", shown(value, metric.unit)) for value in (first, second)]
            label = tag("th", metric.label, title=f"{key}.{name}")
            rows.append(tag("tr", [label, *cells, _difference(metric, first - second)]))
    headings = [tag("th", heading) for heading in ("", *names, "first less second")]
    return tag("table", [tag("thead", [tag("tr", headings)]), tag("tbody", rows)], class_="versus")


def _difference(metric: Metric, change: float) -> Element:
    text = shown(change, metric.unit, "+")
    if text == shown(0, metric.unit, "+"):
        return tag("td", "same")
    gain = change * metric.better
    return tag("td", text, class_="better" if gain > 0 else "worse" if gain < 0 else "")


def _figures(names: list[str], sections: list[Section]) -> Element:
    by_title = [{figure.title: figure for figure in section.figures} for section in sections]
    cards = []
    for title in dict.fromkeys(title for figures in by_title for title in figures):
        scale = scale_of([figures[title] for figures in by_title if title in figures])
        for name, figures in zip(names, by_title, strict=True):
            caption = tag("figcaption", title)
            if len(names) > 1:
                caption.append(tag("span", name))
            figure = figures.get(title)
            body = draw(figure, scale) if figure else [tag("p", "Nothing to show.", class_="about")]
            is_wide = len(names) == 1 and isinstance(figure, Plan) and len(figures) == 1
            cards.append(tag("figure", [caption, *body], class_="wide" if is_wide else ""))
    return tag("div", cards, class_="figures")
