"""Tables with the columns and units of the result files."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from headwise.formats.columns import Angle, Column, Time
from headwise.records import Table


def file_rows(table: Table, columns: Sequence[Column], **others: Any) -> np.ndarray:
    """A structured array. `others` fills the columns that the table lacks."""
    kinds = {str: object, float: float, np.int64: np.int64}
    fields = [(c.name, float if isinstance(c, Time) else kinds[c.dtype]) for c in columns]
    rows = np.zeros(len(table.rows), fields)
    for column in columns:
        if isinstance(column, Time):
            rows[column.name] = table.time
        elif isinstance(column, Angle):
            rows[column.name] = np.degrees(table.rows[column.key])
        else:
            rows[column.name] = (others if column.key in others else table.rows)[column.key]
    return rows
