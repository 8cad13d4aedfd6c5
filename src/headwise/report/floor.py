"""Maps of the floor."""

import numpy as np

from headwise.arrays import Floats
from headwise.evaluation.rows import binned_means
from headwise.report.content import Grid, round_step
from headwise.report.plan import extent

_MOST_CELLS = 11


def error_map(title: str, rows: np.ndarray, errors: Floats) -> Grid:
    """The mean error in each square."""
    cells, columns, lines = _squares(rows)
    means = binned_means(cells, errors, len(lines) * len(columns)).reshape(len(lines), -1)
    return Grid(title, "x (m)", "y (m)", columns, lines, means, is_error=True, is_map=True)


def presence_map(title: str, rows: np.ndarray) -> Grid:
    """The percentage of the rows in each square."""
    cells, columns, lines = _squares(rows)
    counts = np.bincount(cells, minlength=len(lines) * len(columns)).reshape(len(lines), -1)
    shares = np.where(counts > 0, 100 * counts / len(rows), np.nan)
    return Grid(title, "x (m)", "y (m)", columns, lines, shares, is_map=True)


def _squares(rows: np.ndarray) -> tuple[np.ndarray, list[str], list[str]]:
    """Each row's square, and the centres of the columns and lines. Strays join the outermost."""
    low, high = extent([rows])
    step = max(round_step(float(np.max(high - low)), _MOST_CELLS), 0.5)
    first, last = np.rint(low / step).astype(int), np.rint(high / step).astype(int)
    x, y = np.rint(np.column_stack([rows["x"], rows["y"]]) / step).clip(first, last).astype(int).T
    columns = [f"{index * step:g}" for index in range(first[0], last[0] + 1)]
    lines = [f"{index * step:g}" for index in range(last[1], first[1] - 1, -1)]
    return (last[1] - y) * len(columns) + x - first[0], columns, lines
