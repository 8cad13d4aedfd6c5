"""Result, truth and label files: their columns, and their rows as timed tables."""

import math
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike

from headwise.errors import InputError
from headwise.formats.columns import Angle, Bearing, Column, Count, Number, Time
from headwise.formats.csv_file import CsvWriter, read_csv, write_csv
from headwise.geometry.angles import pan_class
from headwise.records import Table
from headwise.room.tables import HEAD_STATE

TIME = Time("time", "stamp_ns")

HEAD_COLUMNS = (
    TIME,
    Count("id"),
    Number("x"),
    Number("y"),
    Number("z"),
    Bearing("pan_deg", "pan"),
    Count("pan_class", default=-1),
    Number("confidence", default=math.nan, decimals=3),
    Angle("tilt_deg", "tilt", default=math.nan),
    Angle("pan_interval_deg", "pan_interval", default=math.nan),
    Count("views", default=0),
)


class TableWriter:
    """Writes each table's rows under its time."""

    def __init__(self, writer: CsvWriter) -> None:
        self._writer = writer

    def write(self, table: Table, **other_columns: ArrayLike) -> None:
        """`other_columns` fills what the rows do not hold, such as a camera's name."""
        fields = {name: table.rows[name] for name in table.rows.dtype.names or ()}
        self._writer.write({TIME.key: table.stamp_ns, **fields, **other_columns})


@contextmanager
def write_tables(path: Path, columns: Sequence[Column]) -> Iterator[TableWriter]:
    """A CSV file of timed rows, which appears only if the block succeeds."""
    with write_csv(path, columns) as writer:
        yield TableWriter(writer)


def tables_by_time(values: Mapping[str, np.ndarray], dtype: np.dtype) -> list[Table]:
    """Columns from `read_csv` as one table for each time, in order of time."""
    order = np.argsort(values[TIME.key], kind="stable")
    rows = np.zeros(len(order), dtype)
    for name in dtype.names or ():
        rows[name] = values[name][order]
    stamps_ns, starts = np.unique(values[TIME.key][order], return_index=True)
    return list(map(Table, stamps_ns.tolist(), np.split(rows, starts[1:])))


def read_heads(path: Path) -> list[Table]:
    """A result, truth or label file of the room, as tables of `HEAD_STATE`.

    A missing class follows from pan. A missing tilt, interval or confidence is NaN.
    """
    values = read_csv(Path(path), HEAD_COLUMNS)
    given = values["pan_class"]
    values["pan_class"] = np.where(given < 0, pan_class(values["pan"]), given)
    tables = tables_by_time(values, HEAD_STATE)
    for table in tables:
        ids, counts = np.unique(table.rows["id"], return_counts=True)
        if counts.max() > 1:
            raise InputError(
                f"{path} has id {ids[counts.argmax()]} more than once at time "
                f"{TIME.format(table.stamp_ns)}; keep one row for each person and frame, and "
                "check that the times were not rounded"
            )
    return tables
