"""CSV files with declared columns: written in one form, read as people save them."""

import csv
import json
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from typing import Any, TextIO

import numpy as np
from numpy.typing import ArrayLike

from headwise.atomic import atomic_path
from headwise.errors import InputError
from headwise.formats.columns import Column

MAX_BYTES = 2 << 30
_DELIMITERS = ",;\t"
_MAX_TITLE_LINES = 50
_CHUNK_ROWS = 50_000
_UNKNOWN = ("", "nan", "na", "n/a", "null")
_NO_NAMES = ("", "total", "grand total")  # a spreadsheet's row of sums would pass for data


class CsvWriter:
    """Appends rows to a file, and keeps none in memory."""

    def __init__(self, stream: TextIO, columns: Sequence[Column]) -> None:
        self._columns = columns
        self._writer = csv.writer(stream, lineterminator="\n")
        self._writer.writerow(column.name for column in columns)

    def write(self, values: Mapping[str, ArrayLike]) -> None:
        """Rows from an array for each column's key. A scalar stands for all rows."""
        arrays = np.broadcast_arrays(*(np.atleast_1d(values[c.key]) for c in self._columns))
        cells = (map(c.format, a.tolist()) for c, a in zip(self._columns, arrays, strict=True))
        self._writer.writerows(zip(*cells, strict=True))


@contextmanager
def write_csv(path: Path, columns: Sequence[Column]) -> Iterator[CsvWriter]:
    """A UTF-8 file, which appears only if the block succeeds."""
    with (
        atomic_path(path) as draft,
        # A file's name, which is a still's source, need not be UTF-8.
        draft.open("w", encoding="utf-8", errors="backslashreplace", newline="") as stream,
    ):
        yield CsvWriter(stream, columns)


def read_csv(path: Path, columns: Sequence[Column]) -> dict[str, np.ndarray]:
    """An array for each column's key. Columns that were not declared are ignored."""
    try:
        if path.stat().st_size > MAX_BYTES:
            raise InputError(f"{path} is over {MAX_BYTES >> 30} GB; split it")
        with path.open("rb") as start:
            encoding = json.detect_encoding(start.read(4))  # Excel's "Unicode text" is UTF-16
        with path.open(encoding=encoding, newline="") as stream:
            return _Reader(path, stream, columns).read()
    except OSError as error:
        raise InputError(f"cannot open {path}: {error.strerror}; check the path") from error
    except UnicodeError as error:
        raise InputError(f"{path} is not UTF-8 text; save it as CSV UTF-8") from error
    except csv.Error as error:
        raise InputError(f"{path} is not valid CSV ({error}); save it as CSV UTF-8") from error


def _heading(cell: str) -> str:
    return re.sub(r"[\s_-]+", "_", cell.strip().lower())


class _Reader:
    def __init__(self, path: Path, stream: TextIO, columns: Sequence[Column]) -> None:
        self._path, self._columns = path, columns
        self._title_lines, delimiter = self._find_header(list(islice(stream, _MAX_TITLE_LINES)))
        stream.seek(0)
        lines = islice(stream, self._title_lines, None)
        self._rows = csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=True)
        self._decimal_mark = ""

    def _find_header(self, lines: list[str]) -> tuple[int, str]:
        """The number and delimiter of the line that names every needed column, and most others."""
        names = [column.name for column in self._columns]
        needed = [column.name for column in self._columns if column.default is None]
        fewest_missing, most_named, header = needed or names, 0, None
        for number, line in enumerate(lines):
            for delimiter in _DELIMITERS:
                cells = next(csv.reader([line], delimiter=delimiter, skipinitialspace=True))
                headings = set(map(_heading, cells))
                missing = [name for name in needed if name not in headings]
                if missing:
                    fewest_missing = min(fewest_missing, missing, key=len)
                elif (named := len(headings.intersection(names))) > most_named:
                    most_named, header = named, (number, delimiter)
        if header:
            return header
        raise InputError(
            f"{self._path} has no column {', '.join(fewest_missing)}; it needs a header row with "
            f"{', '.join(needed) or 'some of them'}, separated by commas, semicolons or tabs"
        )

    def read(self) -> dict[str, np.ndarray]:
        header = next(self._rows)
        headings = list(map(_heading, header))
        places = {c: headings.index(c.name) for c in self._columns if c.name in headings}
        for column in places:
            if headings.count(column.name) > 1:
                raise self._fault(f"the column {column.name} repeats; keep one")
        values: dict[str, list[Any]] = {column.key: [] for column in places}
        chunks: list[dict[str, np.ndarray]] = []  # Python's numbers take four times the memory
        least_cells, count = max(places.values()) + 1, 0
        for row in self._rows:
            if row == header or not "".join(row).strip():
                continue
            if len(row) < least_cells or "".join(row[len(header) :]).strip():
                raise self._fault(
                    f"the row has {len(row)} cell(s) but the header has {len(header)}; "
                    "correct or remove it"
                )
            count += 1
            for column, place in places.items():
                values[column.key].append(self._parse(column, row[place].strip()))
            if count == _CHUNK_ROWS:
                chunks.append(self._arrays(values, count))
                values, count = {key: [] for key in values}, 0
        chunks.append(self._arrays(values, count))
        return {key: np.concatenate([c.pop(key) for c in chunks]) for key in list(chunks[0])}

    def _arrays(self, values: dict[str, list[Any]], count: int) -> dict[str, np.ndarray]:
        return {
            c.key: np.array(values[c.key] if c.key in values else [c.default] * count, c.dtype)
            for c in self._columns
        }

    def _parse(self, column: Column, cell: str) -> Any:
        if column.dtype is str:
            if column.default is None and cell.lower() in _NO_NAMES:
                raise self._fault(f"{column.name} is {cell!r}; give a name, or remove the row")
            return column.parse(cell)
        if column.default is not None and cell.lower() in _UNKNOWN:
            return column.default
        try:
            value = column.parse(cell.replace(",", ".").replace("−", "-"))
        except (ValueError, ArithmeticError) as error:
            raise self._fault(f"{column.name} is {cell[:40]!r}; give {column.expects}") from error
        # With two marks in one file, 1,234 or 1.234 may be a thousand and more.
        mark = "," if "," in cell else "." if "." in cell else self._decimal_mark
        if self._decimal_mark not in ("", mark):
            raise self._fault(
                f"{column.name} is {cell!r}, but earlier numbers have {self._decimal_mark!r} as "
                "their decimal mark; use one mark, and no thousands separators"
            )
        self._decimal_mark = mark
        return value

    def _fault(self, message: str) -> InputError:
        line = self._title_lines + self._rows.line_num
        return InputError(f"{self._path}, line {line}: {message}")
