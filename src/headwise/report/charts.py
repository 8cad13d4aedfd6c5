"""Figures as SVG and HTML. Each takes the top of its scale, which compared runs share."""

import json
from collections.abc import Callable, Mapping, Sequence
from xml.etree.ElementTree import Element

import numpy as np

from headwise.arrays import Floats
from headwise.evaluation.rows import natural_order
from headwise.report.content import Curves, Figure, Grid, Lanes, Listing, Plan, round_step
from headwise.report.markup import shortened, tag, with_tip

_COLOURS = (
    "#2563eb", "#ea580c", "#059669", "#9333ea", "#db2777",
    "#0891b2", "#ca8a04", "#4d7c0f", "#dc2626", "#475569",
)  # fmt: skip
_WIDTH, _HEIGHT = 520.0, 230.0
_LEFT, _RIGHT, _TOP, _BOTTOM = 44.0, 14.0, 10.0, 40.0
_LETTER_PX, _LONGEST_NAME, _MOST_IN_LEGEND = 6.4, 18, 20
_LANE_PX = 22.0

Scale = Callable[[float], float]


def scale_of(figures: Sequence[Figure]) -> tuple[float, float]:
    """The least and the greatest value in any of the figures, and 0."""
    arrays: list[Floats] = [np.zeros(1)]
    for figure in figures:
        if isinstance(figure, Curves):
            arrays += figure.series.values()
        elif isinstance(figure, Grid):
            arrays.append(figure.values.ravel())
    values = np.concatenate(arrays)
    return float(np.nanmin(values)), float(np.nanmax(values))


def colours_of(names: Sequence[str]) -> list[str]:
    """A track has one colour all over the page, by its number."""
    places = (int(n[-9:]) - 1 if n.isdecimal() else i for i, n in enumerate(names))
    return list(map(_colour, places))


def draw(figure: Figure, scale: tuple[float, float]) -> list[Element]:
    match figure:
        case Curves():
            return _curves(figure, *scale)
        case Grid():
            return [_grid(figure, scale[1])]
        case Lanes():
            return _lanes(figure)
        case Listing():
            return [_listing(figure)]
        case Plan():
            scene = json.dumps(figure.scene, separators=(",", ":"), allow_nan=False)
            notice = tag("noscript", "The plan needs JavaScript.")
            return [tag("div", [notice], class_="plan", data_scene=scene)]


def _curves(figure: Curves, least: float, most: float) -> list[Element]:
    step = round_step(most - least or 1.0, 5)
    low, high = np.floor(least / step) * step, max(np.ceil(most / step), 1) * step
    y = _scale(low, high, _HEIGHT - _BOTTOM, _TOP)
    parts = []
    for tick in np.arange(low, high + step / 2, step):
        parts.append(tag("path", d=f"M{_LEFT} {y(tick):.1f}H{_WIDTH - _RIGHT}", class_="rule"))
        parts.append(_text(_number(tick), _LEFT - 6, y(tick) + 4, "end"))
    if isinstance(figure.x, np.ndarray):
        x = _scale(figure.x[0], figure.x[-1], _LEFT, _WIDTH - _RIGHT)
        parts += _ticks(figure.x[0], figure.x[-1], x, _HEIGHT - _BOTTOM + 16)
        for index, values in enumerate(figure.series.values()):
            path = _path(figure.x, values, x, y)
            parts.append(tag("path", d=path, class_="line", stroke=_colour(index)))
    else:
        parts += _bars(figure, y)
    parts.append(_text(figure.x_title, (_LEFT + _WIDTH) / 2, _HEIGHT - 5))
    names = list(figure.series) if len(figure.series) > 1 else []
    colours = {name: _colour(index) for index, name in enumerate(names)}
    return [_svg(parts, figure.title, _HEIGHT), *_legend(colours)]


def _path(xs: Floats, ys: Floats, x: Scale, y: Scale) -> str:
    follows = np.append(False, np.isfinite(ys[:-1]))
    return "".join(
        f"L{x(a):.1f} {y(b):.1f}" if is_joined else f"M{x(a):.1f} {y(b):.1f}h0"
        for a, b, is_joined in zip(xs, ys, follows, strict=True)
        if np.isfinite(b)
    )


def _bars(figure: Curves, y: Scale) -> list[Element]:
    slot = (_WIDTH - _LEFT - _RIGHT) / len(figure.x)
    width, parts = 0.78 * slot / len(figure.series), []
    for place, label in enumerate(map(str, figure.x)):
        left = _LEFT + slot * place
        parts.append(_text(label, left + slot / 2, _HEIGHT - _BOTTOM + 16))
        for index, values in enumerate(figure.series.values()):
            if np.isfinite(value := values[place]):
                box = _box(left + 0.11 * slot + index * width, y(value), width, y(0) - y(value))
                box.set("fill", _colour(index))
                parts.append(with_tip(box, f"{label}: {value:.1f}"))
    return parts


def _grid(figure: Grid, most: float) -> Element:
    left = 26 + _LETTER_PX * _longest(figure.rows)
    width = min((_WIDTH - left - _RIGHT) / len(figure.columns), 64.0)
    height = min(width, 260 / len(figure.rows), 44.0)
    if figure.is_map:
        width = height
    left += (_WIDTH - _RIGHT - left - width * len(figure.columns)) / 2
    bottom, parts = _TOP + height * len(figure.rows), []
    for (row, column), value in np.ndenumerate(figure.values):
        box = _box(left + column * width, _TOP + row * height, width - 1.5, height - 1.5)
        depth = 0.0 if np.isnan(value) else 0.08 + 0.92 * value / (most or 1)
        ink = np.array([194, 65, 12] if figure.is_error else [29, 78, 216])
        box.set("fill", "#" + bytes(np.rint(248 + depth * (ink - 248)).astype(np.uint8)).hex())
        parts.append(box)
        if not np.isnan(value):
            centre = left + (column + 0.5) * width - 1, _TOP + (row + 0.5) * height + 3
            label = _text(f"{value:.{figure.decimals}f}", *centre)
            label.set("class", "pale" if depth > 0.55 else "dark")
            parts.append(label)
    for row, name in enumerate(figure.rows):
        parts.append(_name(name, left - 6, _TOP + (row + 0.5) * height + 3, "end"))
    is_slanted = _LETTER_PX * _longest(figure.columns) > width
    for column, name in enumerate(figure.columns):
        x, y = left + (column + 0.5) * width, bottom + 14
        parts.append(_name(name, x, y, "end" if is_slanted else "middle"))
        if is_slanted:
            parts[-1].set("transform", f"rotate(-40 {x:.1f} {y:.1f})")
    end = bottom + _BOTTOM + is_slanted * 0.6 * _LETTER_PX * _longest(figure.columns)
    parts.append(_text(figure.x_title, left + width * len(figure.columns) / 2, end - 5))
    x, y = left - 14 - _LETTER_PX * _longest(figure.rows), (_TOP + bottom) / 2
    parts.append(_text(figure.y_title, x, y))
    parts[-1].set("transform", f"rotate(-90 {x:.1f} {y:.1f})")
    return _svg(parts, figure.title, end)


def _lanes(figure: Lanes) -> list[Element]:
    left = 14 + _LETTER_PX * _longest(list(figure.lanes))
    x, parts = _scale(*figure.span_s, left, _WIDTH - _RIGHT), []
    labels = natural_order({label for lane in figure.lanes.values() for *_, label in lane})
    colours = dict(zip(labels, colours_of(labels), strict=True))
    for row, (name, lane) in enumerate(figure.lanes.items()):
        top = _TOP + row * _LANE_PX
        parts.append(_name(name, left - 6, top + 13, "end"))
        parts.append(_box(left, top, _WIDTH - _RIGHT - left, _LANE_PX - 4))
        parts[-1].set("fill", "#f1f5f9")
        for start, end, label in lane:
            box = _box(x(start), top, max(x(end) - x(start), 1.0), _LANE_PX - 4)
            box.set("fill", colours[label])
            parts.append(with_tip(box, shortened(label, 60)))
            if x(end) - x(start) > _LETTER_PX * (len(label) + 1):
                parts.append(_text(label, x((start + end) / 2), top + 13))
                parts[-1].set("class", "pale")
    bottom = _TOP + len(figure.lanes) * _LANE_PX
    parts += [*_ticks(*figure.span_s, x, bottom + 12), _text("time (s)", _WIDTH / 2, bottom + 32)]
    return [_svg(parts, figure.title, bottom + 38), *_legend(colours)]


def _listing(figure: Listing) -> Element:
    rows = [tag("tr", [tag("td", cell) for cell in row]) for row in figure.rows]
    for row, seconds in zip(rows, figure.seek_s, strict=False):
        row[0].append(tag("button", row[0].text or "", type="button", data_seek=f"{seconds:.3f}"))
        row[0].text = ""
    head = tag("thead", [tag("tr", [tag("th", heading) for heading in figure.headings])])
    return tag("table", [head, tag("tbody", rows)])


def _legend(colours: Mapping[str, str]) -> list[Element]:
    items = [
        tag("li", shortened(name, 40), style=f"--colour:{colours[name]}")
        for name in list(colours)[:_MOST_IN_LEGEND]
    ]
    return [tag("ul", items, class_="legend")] if items else []


def _ticks(low: float, high: float, x: Scale, y: float) -> list[Element]:
    step = round_step(high - low, 8)
    ticks = np.arange(np.ceil(low / step), np.floor(high / step) + 1) * step
    return [_text(_number(tick), x(tick), y) for tick in ticks[:10]]


def _scale(low: float, high: float, start_px: float, end_px: float) -> Scale:
    return lambda value: float(start_px + (value - low) / (high - low or 1) * (end_px - start_px))


def _svg(parts: list[Element], title: str, height: float) -> Element:
    return tag("svg", parts, viewBox=f"0 0 {_WIDTH:g} {height:.0f}", role="img", aria_label=title)


def _box(x: float, y: float, width: float, height: float) -> Element:
    return tag("rect", x=float(x), y=float(y), width=float(width), height=float(height), rx=2)


def _text(words: str, x: float, y: float, anchor: str = "middle") -> Element:
    return tag("text", words, x=float(x), y=float(y), text_anchor=anchor)


def _name(name: str, x: float, y: float, anchor: str) -> Element:
    text = _text(shortened(name, _LONGEST_NAME), x, y, anchor)
    return with_tip(text, name) if len(name) > _LONGEST_NAME else text


def _longest(names: Sequence[str]) -> int:
    return min(max(map(len, names), default=0), _LONGEST_NAME)


def _number(value: float) -> str:
    return f"{round(float(value), 6) + 0.0:g}"


def _colour(index: int) -> str:
    return _COLOURS[index % len(_COLOURS)]
