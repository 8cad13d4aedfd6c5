"""Kinds of CSV column: how each writes a value into a cell, and reads it back."""

import math
from dataclasses import dataclass
from decimal import Decimal
from typing import Any, ClassVar

import numpy as np

from headwise.geometry.angles import wrap
from headwise.records import NANOSECONDS

_FORMULA_STARTS = ("=", "+", "-", "@", "'")
_LARGEST = 1e12  # well within float32, and beyond any real measurement


@dataclass(frozen=True)
class Column:
    """A column of text; subclasses hold numbers.

    `field` is the name of the values in the program, if it is not `name`. A file that is read
    may leave out the column, or a cell of it, only if it has a `default`.
    """

    name: str
    field: str = ""
    default: Any = None

    dtype: ClassVar[type] = str
    expects: ClassVar[str] = "text"

    @property
    def key(self) -> str:
        return self.field or self.name

    def format(self, value: Any) -> str:
        """An apostrophe keeps a spreadsheet from running a user's text as a formula."""
        text = " ".join(str(value).splitlines()).strip()
        return f"'{text}" if text.startswith(_FORMULA_STARTS) else text

    def parse(self, cell: str) -> Any:
        """Raises `ValueError` or `ArithmeticError` for a cell that is not what it `expects`."""
        return cell[1:] if cell.startswith("'") and cell[1:].startswith(_FORMULA_STARTS) else cell


@dataclass(frozen=True)
class Number(Column):
    """A real number. An unknown one, NaN, is an empty cell."""

    decimals: int = 4

    dtype = float
    expects = "a finite number"

    def format(self, value: Any) -> str:
        rounded = round(float(value), self.decimals) + 0.0  # adding zero removes a zero's sign
        return "" if math.isnan(rounded) else f"{rounded:.{self.decimals}f}"

    def parse(self, cell: str) -> Any:
        value = float(cell)
        if not abs(value) < _LARGEST:
            raise ValueError(cell)
        return value


@dataclass(frozen=True)
class Angle(Number):
    """Degrees in the file, radians in the program."""

    decimals: int = 2

    expects = "a number of degrees"

    def format(self, value: Any) -> str:
        return super().format(math.degrees(value))

    def parse(self, cell: str) -> Any:
        return math.radians(super().parse(cell.removesuffix("°")))


@dataclass(frozen=True)
class Bearing(Angle):
    """An angle on the circle: written within (−180, 180], and read from any range."""

    def format(self, value: Any) -> str:
        cell = super().format(wrap(value))
        return cell[1:] if cell and float(cell) == -180 else cell

    def parse(self, cell: str) -> Any:
        return float(wrap(super().parse(cell)))


@dataclass(frozen=True)
class Count(Column):
    """An id, a count or a flag."""

    dtype = np.int64
    expects = f"a whole number from 0 to {2**32 - 1}"

    def format(self, value: Any) -> str:
        return str(int(value))

    def parse(self, cell: str) -> Any:
        value = float(cell)
        if not (value.is_integer() and 0 <= value < 2**32):
            raise ValueError(cell)
        return int(value)


@dataclass(frozen=True)
class Time(Column):
    """Seconds in the file, nanoseconds in the program. A float would round ROS's stamps."""

    dtype = np.int64
    expects = "a time in seconds"

    def format(self, value: Any) -> str:
        return f"{Decimal(int(value)) / NANOSECONDS:.9f}"

    def parse(self, cell: str) -> Any:
        stamp_ns = Decimal(cell) * NANOSECONDS
        if not abs(stamp_ns) < 2**63 - 1:
            raise ValueError(cell)
        return round(stamp_ns)
