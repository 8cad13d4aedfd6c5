"""Tables with the columns and units of the result files."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from headwise.formats.columns import Angle, Column, Time
from headwise.records import Table


def file_rows(table: Table, columns: Sequence[Column], **others: Any) -> np.ndarray:
    """A structured array. `others` fills the columns that the table lacks."""
    fields = [(column.name, _kind(column)) for column in columns]
    rows = np.zeros(len(table.rows), fields)
    for column in columns:
        if isinstance(column, Time):
            rows[column.name] = table.time
        elif isinstance(column, Angle):
            rows[column.name] = np.degrees(table.rows[column.key])
        else:
            rows[column.name] = (others if column.key in others else table.rows)[column.key]
    return rows


def _kind(column: Column) -> type:
    """Text is held as objects, so that tables with names of any length join."""
    return float if isinstance(column, Time) else object if column.dtype is str else column.dtype
