"""How often nodes draw."""

from dataclasses import dataclass

from headwise.records import NANOSECONDS
from headwise.settings import Settings, parameter

PICTURE_DEPTH = 2


@dataclass(frozen=True)
class DrawSettings(Settings):
    max_draw_rate: float = parameter(
        12.0,
        "How often to draw at most; by default, drawing shares the tracker's thread",
        unit="Hz",
        limits=(0.1, 1000.0),
    )


class Throttle:
    def __init__(self, settings: DrawSettings) -> None:
        self._interval_ns = NANOSECONDS / settings.max_draw_rate
        self._drawn_ns: int | None = None

    def admits(self, stamp_ns: int) -> bool:
        """Whether to draw this moment, which then counts as drawn."""
        if self._drawn_ns is not None and 0 <= stamp_ns - self._drawn_ns < self._interval_ns:
            return False
        self._drawn_ns = stamp_ns
        return True
