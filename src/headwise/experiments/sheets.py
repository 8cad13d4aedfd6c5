"""An experiment's tables, from which its figures are drawn."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from headwise.formats.columns import Column, Count, Number
from headwise.formats.csv_file import write_csv

Row = dict[str, Any]
Sheet = list[Row]


def where(sheet: Sheet, **wanted: Any) -> Sheet:
    return [row for row in sheet if all(row[name] == value for name, value in wanted.items())]


def column(sheet: Sheet, name: str) -> np.ndarray:
    return np.array([row[name] for row in sheet])


def distinct(sheet: Sheet, name: str) -> list[Any]:
    """A column's values, in order of first appearance."""
    return list(dict.fromkeys(row[name] for row in sheet))


def over_trials(name: str, values: ArrayLike) -> Row:
    """The mean, and the standard deviation between trials."""
    trials = np.asarray(values, float)
    return {name: float(trials.mean()), f"{name}_sd": float(trials.std(ddof=1))}


def write_sheets(folder: Path, sheets: Mapping[str, Sheet]) -> None:
    for name, sheet in sheets.items():
        columns = [_column_for(heading, value) for heading, value in sheet[0].items()]
        with write_csv(folder / f"{name}.csv", columns) as writer:
            writer.write({heading: column(sheet, heading) for heading in sheet[0]})


def _column_for(heading: str, value: Any) -> Column:
    if isinstance(value, str):
        return Column(heading)
    return Count(heading) if isinstance(value, int | np.integer) else Number(heading)
