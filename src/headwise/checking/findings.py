"""What a check reports."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum


class Cause(Enum):
    UNITS = "wrong units"
    INVERTED = "inverted poses"
    CONVENTION = "wrong pose convention"
    SWAPPED = "swapped streams"
    KNOCKED = "knocked camera"
    BASELINE = "useless baseline"
    CLOCK = "clock offset"
    SIZE = "wrong image size"
    RESIZED = "image size"
    NO_FOOTAGE = "no footage"
    NO_CALIBRATION = "no calibration"
    LENGTH = "unequal lengths"
    FROZEN = "frozen stream"
    BLANK = "blank stream"
    COPIED = "copied stream"
    COVERAGE = "no shared coverage"
    DISAGREEMENT = "disagreement"
    UNCHECKED = "not checked"


@dataclass(frozen=True)
class Finding:
    """`cameras` is empty where the whole rig is at fault.

    `amount` is a knock in degrees, a lag in seconds, or the factor that mends the translations.
    """

    cause: Cause
    cameras: tuple[str, ...]
    evidence: str
    remedy: str
    is_fault: bool = True
    amount: float | None = None

    def __str__(self) -> str:
        return f"{self.cause.value}: {self.evidence}; {self.remedy}"


def listed(names: Sequence[str], last: str = "and") -> str:
    return f" {last} ".join(filter(None, (", ".join(names[:-1]), names[-1])))
