"""The room experiment's figures."""

from collections.abc import Mapping
from pathlib import Path

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection

from headwise.experiments.plots import COLOURS, curves, number_grid, panels
from headwise.experiments.room.heads import REGIONS, RIG, VIEWS
from headwise.experiments.room.maps import CENTRES
from headwise.experiments.room.methods import FEGA, UNTAUGHT
from headwise.experiments.room.protocol import QUADRANTS
from headwise.experiments.sheets import Sheet, column, distinct, where

_FEATURE_NAMES = {"hog": "HOG", "colour": "HOG and colour cells", "descriptor": "Descriptor"}


def draw_accuracy(path: Path, sheets: Mapping[str, Sheet]) -> None:
    sheet = sheets["accuracy"]
    rivals = [row for row in where(sheet, views=VIEWS) if row["features"] in ("hog", "covariance")]
    features = [
        {**row, "method": _FEATURE_NAMES[row["features"]]}
        for row in where(sheet, method=FEGA, views=VIEWS)
    ] + where(sheet, method=UNTAUGHT)
    contents = (
        ("Methods, with 4 views", rivals, "method"),
        ("Views, with FEGA-MTL", where(sheet, method=FEGA, features="hog"), "views"),
        ("Features, with FEGA-MTL", features, "method"),
    )
    with panels(path, "Pan class accuracy on simulated heads", 3, height=5.2, sharey=True) as grid:
        for axes, (title, rows, by) in zip(grid, contents, strict=True):
            curves(axes, rows, "samples", "accuracy", by)
            axes.set(title=title, xlabel="Samples per class and region")
            axes.set_xticks(distinct(sheet, "samples"))
            axes.legend(
                loc="upper center", bbox_to_anchor=(0.5, -0.15), ncols=2, frameon=False, fontsize=9
            )
        grid[0].set_ylabel("Accuracy")


def draw_quadrants(path: Path, sheets: Mapping[str, Sheet]) -> None:
    count = len(QUADRANTS)
    with panels(path, "One SVM's accuracy, simulated", 1) as (axes,):
        number_grid(axes, column(sheets["quadrants"], "accuracy").reshape(count, count))
        axes.set(xlabel="Tested in", ylabel="Trained in")
        axes.set_xticks(range(count), QUADRANTS)
        axes.set_yticks(range(count), QUADRANTS)


def draw_similarity(path: Path, sheets: Mapping[str, Sheet]) -> None:
    cases = distinct(sheets["similarity"], "case")
    with panels(path, "Similarity γ to one region; triangles are cameras", len(cases)) as grid:
        for axes, case in zip(grid, cases, strict=True):
            rows = where(sheets["similarity"], case=case)
            _floor_plan(axes, case, rows[0]["views"])
            number_grid(axes, _as_floor(column(rows, "similarity")), REGIONS.bounds)


def draw_clusters(path: Path, sheets: Mapping[str, Sheet]) -> None:
    counts = distinct(sheets["clusters"], "views")
    with panels(path, "Shared weights and loose clusters, simulated", len(counts)) as grid:
        for axes, views in zip(grid, counts, strict=True):
            rows = where(sheets["clusters"], views=views)
            _floor_plan(axes, f"{views} views", views)
            clusters = np.zeros(len(REGIONS), int)
            for end in ("first", "second"):
                clusters[column(rows, end)] = column(rows, f"{end}_loose_cluster")
            ends = np.column_stack([column(rows, "first"), column(rows, "second")])
            links = LineCollection(
                list(CENTRES[ends]), array=column(rows, "equal_share"), linewidths=6
            )
            axes.add_collection(links)
            axes.figure.colorbar(links, ax=axes, label="Share of S that is equal", shrink=0.7)
            axes.scatter(*CENTRES.T, s=190, color="white", edgecolors="grey", zorder=3)
            for (x, y), cluster in zip(CENTRES, clusters, strict=True):
                axes.text(x, y, str(cluster + 1), ha="center", va="center_baseline", size=8)


FIGURES = {
    "accuracy": draw_accuracy,
    "quadrants": draw_quadrants,
    "similarity": draw_similarity,
    "clusters": draw_clusters,
}


def _as_floor(values: np.ndarray) -> np.ndarray:
    return values.reshape(REGIONS.side, REGIONS.side)


def _floor_plan(axes: Axes, title: str, views: int) -> None:
    reach = 1.1 * np.abs(RIG.positions[:, :2]).max()
    x, y, _ = RIG.positions[:views].T
    axes.scatter(x, y, marker="^", s=120, color=COLOURS[1])
    axes.set(title=title, xlabel="x (m)", ylabel="y (m)", aspect="equal")
    axes.set(xlim=(-reach, reach), ylim=(-reach, reach))
