"""Thresholds on metrics, such as `tracking.mota>=0.9`."""

import math
import operator
import re
from collections.abc import Mapping
from dataclasses import dataclass

from headwise.errors import InputError

Metrics = Mapping[str, Mapping[str, float | None]]
"""By section and name. A value that cannot be told is None."""

_COMPARISONS = {
    ">=": operator.ge,
    "<=": operator.le,
    "==": operator.eq,
    ">": operator.gt,
    "<": operator.lt,
}
_FORM = re.compile(rf"(\w+)\.(\w+) *({'|'.join(_COMPARISONS)}) *(\S+)")


@dataclass(frozen=True)
class Requirement:
    section: str
    name: str
    comparison: str
    limit: float

    @classmethod
    def parse(cls, text: str) -> "Requirement":
        match = _FORM.fullmatch(text.strip())
        try:
            if match and math.isfinite(limit := float(match[4])):
                return cls(match[1], match[2], match[3], limit)
        except ValueError:
            pass
        raise InputError(
            f"cannot require {text!r}; write SECTION.NAME, one of {' '.join(_COMPARISONS)}, and a "
            "number, all in quotes, as in 'tracking.mota>=0.9'"
        )

    def __str__(self) -> str:
        return f"{self.section}.{self.name} {self.comparison} {self.limit:g}"

    def value_in(self, metrics: Metrics) -> float | None:
        if self.section not in metrics:
            raise InputError(
                f"cannot require {self}: this result has the sections {', '.join(metrics)}"
            )
        if self.name not in (section := metrics[self.section]):
            raise InputError(
                f"cannot require {self}: {self.section} has {', '.join(section)}; "
                "scores need --truth"
            )
        return section[self.name]

    def is_met(self, metrics: Metrics) -> bool:
        """An unknown value meets nothing."""
        value = self.value_in(metrics)
        return value is not None and _COMPARISONS[self.comparison](value, self.limit)
