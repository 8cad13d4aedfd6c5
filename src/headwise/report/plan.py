"""The data of a plan with a time slider, thinned so that the page stays small."""

from collections.abc import Sequence

import numpy as np

from headwise.arrays import Floats, Ints
from headwise.evaluation.rows import natural_order, spans
from headwise.report.charts import colours_of
from headwise.report.content import Plan, round_step
from headwise.report.markup import shortened

MAX_MOMENTS, MAX_MARKS = 1800, 40_000
_MARK = ["id", "x", "y", "pan", "is_wrong", "target"]

Fixture = tuple[str, float, float, float]
"""A name, x, y and pan. A target's pan is NaN."""


def plan(
    title: str,
    times_s: Floats,
    found: np.ndarray,
    true: np.ndarray,
    fixtures: Sequence[Fixture],
    kept: Ints,
) -> Plan:
    """Rows have `moment` (in order), `id`, `x`, `y`, `pan`, `is_wrong` and `target`.

    The moments in `kept` survive the thinning. In the scene, a moment is a flat list with those six
    values for each mark; names are indices into `names`.
    """
    marks_a_moment = max((len(found) + len(true)) / len(times_s), 1)
    stride = int(np.ceil(len(times_s) / min(MAX_MOMENTS, max(MAX_MARKS / marks_a_moment, 1))))
    chosen = np.union1d(np.arange(0, len(times_s), stride), kept).astype(int)
    found, true = (rows[np.isin(rows["moment"], chosen)] for rows in (found, true))
    names = natural_order(set(found["id"].tolist()))
    names += sorted({*true["id"].tolist(), *(fixture[0] for fixture in fixtures)} - set(names))
    codes = {name: index for index, name in enumerate(names)}
    looked = {**codes, "": -1}

    def frames(rows: np.ndarray) -> list[list[int | None]]:
        marks = [
            (codes[id], _cm(x), _cm(y), _degrees(pan), int(is_wrong), looked.get(target, -1))
            for id, x, y, pan, is_wrong, target in rows[_MARK].tolist()
        ]
        parts = spans(np.searchsorted(chosen, rows["moment"]), len(chosen))
        return [[value for mark in marks[part] for value in mark] for part in parts]

    low, high = extent([found, true], [fixture[1:3] for fixture in fixtures])
    step = max(round_step(float(np.max(high - low)), 12), 0.5)
    corners = np.concatenate([np.floor(low / step - 0.2), np.ceil(high / step + 0.2)]) * step
    scene = {
        "times": np.round(times_s[chosen], 3).tolist(),
        "bounds": list(map(_cm, corners)),
        "step": _cm(step),
        "names": [shortened(name, 24) for name in names],
        "colours": colours_of(names),
        "fixtures": [(codes[n], _cm(x), _cm(y), _degrees(pan)) for n, x, y, pan in fixtures],
        "found": frames(found),
        "true": frames(true),
    }
    return Plan(title, scene)


def extent(
    tables: Sequence[np.ndarray], fixed: Sequence[Sequence[float]] = ()
) -> tuple[Floats, Floats]:
    """The least and greatest x and y of the fixed points, and of all rows but a few strays."""
    points = np.concatenate([np.column_stack([rows["x"], rows["y"]]) for rows in tables])
    usual = np.percentile(points, [0.1, 99.9], axis=0) if len(points) else np.zeros((1, 2))
    corners = np.vstack([usual, np.reshape(fixed, (-1, 2))])
    return corners.min(axis=0), corners.max(axis=0)


def _cm(metres: float) -> int:
    return round(100 * float(metres))


def _degrees(angle: float) -> int | None:
    return None if np.isnan(angle) else round(float(np.degrees(angle)))
