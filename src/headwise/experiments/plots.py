"""The look that all the experiments' figures share."""

from collections.abc import Iterator
from contextlib import contextmanager
from itertools import cycle
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from headwise.arrays import Floats
from headwise.experiments.sheets import Sheet, column, distinct, where

# Each line has its own marker too, for colour-blind readers.
COLOURS = (
    "#0072b2",
    "#d55e00",
    "#009e73",
    "#cc79a7",
    "#e69f00",
    "#56b4e9",
    "#000000",
    "#999999",
    "#7b3294",
)
_MARKERS = "os^Dv<>PX"
_PANEL_WIDTH = 4.4  # inches


@contextmanager
def panels(
    path: Path, title: str, columns: int, height: float = 3.9, **layout: Any
) -> Iterator[Any]:
    """A row of axes, which are saved as one picture."""
    figure = Figure(figsize=(_PANEL_WIDTH * columns, height), layout="constrained")
    figure.suptitle(title, fontweight="bold")
    yield figure.subplots(1, columns, squeeze=False, **layout).ravel()
    figure.savefig(path, dpi=80)


def curves(axes: Axes, sheet: Sheet, x: str, y: str, by: str) -> None:
    """A line for each value of the column `by`, with bars for the deviation between trials."""
    for label, colour, marker in zip(distinct(sheet, by), cycle(COLOURS), cycle(_MARKERS)):
        rows = where(sheet, **{by: label})
        axes.errorbar(
            column(rows, x),
            column(rows, y),
            column(rows, f"{y}_sd"),
            label=str(label),
            color=colour,
            marker=marker,
            markersize=4,
        )
    axes.grid(alpha=0.3)
    axes.spines[["top", "right"]].set_visible(False)


def number_grid(axes: Axes, shares: Floats, bounds: Floats | None = None) -> None:
    """Shaded cells with their values, from 0 to 1, written in. Row 0 is at the bottom.

    `bounds` are the lowest and highest x and y; without them, cells are centred on whole numbers.
    """
    counts = shares.shape[::-1]
    low, high = ((-0.5, -0.5), np.subtract(counts, 0.5)) if bounds is None else bounds
    xs, ys = (np.linspace(low[k], high[k], 2 * counts[k] + 1) for k in range(2))
    axes.pcolormesh(xs[::2], ys[::2], shares, cmap="Blues", vmin=0, vmax=1)
    for row, place in np.argwhere(np.isfinite(shares)):
        share = shares[row, place]
        text, ink = f"{share:.2f}".removeprefix("0"), "white" if share > 0.6 else "black"
        x, y = xs[2 * place + 1], ys[2 * row + 1]
        axes.text(x, y, text, ha="center", va="center", color=ink, size=9)
