"""The face experiment's figures."""

from collections.abc import Mapping
from pathlib import Path

import numpy as np

from headwise.experiments.face.protocol import CORRECT_DEG
from headwise.experiments.plots import curves, number_grid, panels
from headwise.experiments.sheets import Sheet, distinct, where

_INPUT_NAMES = {"haar": "The paper's four inputs", "descriptor": "Our descriptor inputs"}
_ERROR = "Mean absolute yaw error (°)"


def draw_by_angle(path: Path, sheets: Mapping[str, Sheet]) -> None:
    sheet = [{**row, "inputs": _INPUT_NAMES[row["inputs"]]} for row in sheets["by_angle"]]
    measures = {"error_deg": _ERROR, "accuracy": f"Found and within {CORRECT_DEG}°"}
    with panels(path, "LWPR by angle, on real faces", len(measures)) as grid:
        for axes, (measure, label) in zip(grid, measures.items(), strict=True):
            curves(axes, sheet, "yaw_deg", measure, "inputs")
            axes.set(xlabel="Labelled yaw (°)", ylabel=label, xticks=range(-90, 91, 30))
            axes.set_ylim(bottom=0)
        grid[-1].legend(loc="lower center")


def draw_by_angle_and_distance(path: Path, sheets: Mapping[str, Sheet]) -> None:
    sheet = sheets["by_angle_and_distance"]
    angles, distances = (sorted(distinct(sheet, name)) for name in ("yaw_deg", "distance_m"))
    title = f"Share of real faces found and within {CORRECT_DEG}°"
    with panels(path, title, len(_INPUT_NAMES), height=5.0) as grid:
        for axes, (inputs, name) in zip(grid, _INPUT_NAMES.items(), strict=True):
            shares = np.full((len(angles), len(distances)), np.nan)
            for row in where(sheet, inputs=inputs):
                cell = angles.index(row["yaw_deg"]), distances.index(row["distance_m"])
                shares[cell] = row["accuracy"]
            number_grid(axes, shares)
            axes.set(
                title=name, xlabel="Distance, emulated by scale (m)", ylabel="Labelled yaw (°)"
            )
            axes.set_xticks(range(len(distances)), distances)
            axes.set_yticks(range(len(angles)), angles)


def draw_outliers(path: Path, sheets: Mapping[str, Sheet]) -> None:
    title, label = "Wrong labels, on real faces", "Training labels replaced (%)"
    _draw_regressors(path, title, sheets["outliers"], "outlier_percent", xlabel=label)


def draw_learning(path: Path, sheets: Mapping[str, Sheet]) -> None:
    title, label = "Learning curves, on real faces", "Training faces"
    _draw_regressors(path, title, sheets["learning"], "samples", xlabel=label, xscale="log")


FIGURES = {
    "by_angle": draw_by_angle,
    "by_angle_and_distance": draw_by_angle_and_distance,
    "outliers": draw_outliers,
    "learning": draw_learning,
}


def _draw_regressors(path: Path, title: str, sheet: Sheet, x: str, **x_axis: str) -> None:
    ticks = distinct(sheet, x)
    with panels(path, title, len(_INPUT_NAMES), sharey=True) as grid:
        for axes, (inputs, name) in zip(grid, _INPUT_NAMES.items(), strict=True):
            curves(axes, where(sheet, inputs=inputs), x, "error_deg", "regressor")
            axes.set(title=name, **x_axis)
            axes.set_xticks(ticks, ticks, size=9)
            axes.minorticks_off()
        grid[0].set(ylabel=_ERROR, ylim=(0, None))
        grid[-1].legend(loc="upper left")
