"""What a report says, apart from how it is drawn."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from headwise.arrays import Floats, Ints
from headwise.evaluation.rows import binned_means
from headwise.records import NANOSECONDS

HIGHER, LOWER = 1, -1
# Scale, decimals and sign of each unit that a metric may be in.
_SHOWN = {
    "share": (100, 1, "%"),
    "count": (1, 0, ""),
    "number": (1, 1, ""),
    "short m": (100, 1, " cm"),
    "m": (1, 2, " m"),
    "deg": (1, 1, "°"),
    "s": (1, 2, " s"),
    "ms": (1, 1, " ms"),
    "hz": (1, 1, " Hz"),
}
_TIME_BINS = 300
_DAY_NS = 86_400 * NANOSECONDS


def shown(value: float | None, unit: str, sign: str = "") -> str:
    if value is None or math.isnan(value):
        return "–"
    scale, decimals, suffix = _SHOWN[unit]
    return f"{round(value * scale, decimals) + 0.0:{sign},.{decimals}f}{suffix}"


@dataclass(frozen=True)
class Metric:
    """`better` is `HIGHER`, `LOWER`, or 0 where neither is."""

    name: str
    label: str
    value: float
    unit: str
    better: int = 0


@dataclass(frozen=True, eq=False)
class Curves:
    """Lines over numbers, or bars over text. NaN leaves a gap."""

    title: str
    x_title: str
    x: Floats | Sequence[str]
    series: Mapping[str, Floats]


@dataclass(frozen=True, eq=False)
class Grid:
    """A shaded table; its first row is at the top. NaN is blank."""

    title: str
    x_title: str
    y_title: str
    columns: Sequence[str]
    rows: Sequence[str]
    values: Floats
    decimals: int = 0
    is_error: bool = False
    is_map: bool = False  # its cells are square


@dataclass(frozen=True)
class Lanes:
    """For each name, spans of time: start and end in seconds, and what they are."""

    title: str
    span_s: tuple[float, float]
    lanes: Mapping[str, Sequence[tuple[float, float, str]]]


@dataclass(frozen=True)
class Listing:
    """Each of `seek_s`, if given, moves the plan to that row's moment."""

    title: str
    headings: Sequence[str]
    rows: Sequence[Sequence[str]]
    seek_s: Sequence[float] = ()


@dataclass(frozen=True)
class Plan:
    """What `assets/plan.js` draws."""

    title: str
    scene: Mapping[str, Any]


Figure = Curves | Grid | Lanes | Listing | Plan


@dataclass
class Section:
    """`name` is its key in `metrics.json`."""

    name: str
    title: str
    about: str
    metrics: list[Metric] = field(default_factory=list)
    figures: list[Figure] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)


class Timeline:
    """Seconds as the page shows them: as in the files, or from the start if those are dates."""

    def __init__(self, *stamps_ns: Ints) -> None:
        known = [stamps for stamps in stamps_ns if len(stamps)] or [np.zeros(1, int)]
        first, last = min(int(s.min()) for s in known), max(int(s.max()) for s in known)
        self.origin_ns = first // NANOSECONDS * NANOSECONDS if first > _DAY_NS else 0
        self.span_s = (first - self.origin_ns) / NANOSECONDS, (last - self.origin_ns) / NANOSECONDS
        since = f" after {self.origin_ns // NANOSECONDS}" if self.origin_ns else ""
        self.title = f"time (s{since})"

    def seconds(self, stamps_ns: Ints) -> Floats:
        return (stamps_ns - self.origin_ns) / NANOSECONDS

    def curves(
        self,
        title: str,
        series: Mapping[str, tuple[Ints, np.ndarray]],
        binned: Callable[[Ints, np.ndarray, int], Floats] = binned_means,
    ) -> Curves:
        """Stamped values, summed up over a few hundred steps at most."""
        fewest = min((len(np.unique(stamps)) for stamps, _ in series.values()), default=0)
        count = int(np.clip(fewest // 3, 2, _TIME_BINS))
        edges = np.linspace(*self.span_s, count + 1)
        lines = {
            name: binned(np.digitize(self.seconds(stamps), edges[1:-1]), values, count)
            for name, (stamps, values) in series.items()
        }
        return Curves(title, self.title, (edges[:-1] + edges[1:]) / 2, lines)


def round_step(span: float, most: int) -> float:
    """The least of 1, 2 or 5 times a power of ten that covers `span` in `most` steps."""
    least = max(span, 1e-9) / most
    power = 10.0 ** math.floor(math.log10(least))
    return next(factor * power for factor in (1, 2, 5, 10) if factor * power >= least * 0.999)


def histogram(title: str, x_title: str, values: Floats, edges: Floats, beyond: str = "") -> Curves:
    """Percentages, each labelled by its upper edge. `beyond` labels a last bar for the rest."""
    known = values[np.isfinite(values)]
    counts = np.bincount(np.digitize(known, edges, right=True), minlength=len(edges) + 1)
    labels = [*(f"{edge:g}" for edge in edges), beyond or "more"]
    return Curves(title, x_title, labels, {"": 100 * counts / max(len(known), 1)})
