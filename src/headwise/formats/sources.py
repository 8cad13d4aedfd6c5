"""What bags and videos have in common."""

import math
from collections import Counter
from collections.abc import Generator, Mapping
from dataclasses import dataclass, field
from typing import Protocol

from headwise.errors import InputError
from headwise.geometry.camera import Camera
from headwise.records import NANOSECONDS, Frame

_LONGEST_S = 5e9  # covers a bag whose first message is at time 0, and still fits 64 bits


@dataclass(frozen=True)
class Selection:
    """What to read of a recording: seconds from its beginning, and in a bag, cameras' topics."""

    start_s: float = 0.0
    end_s: float = math.inf
    topics: Mapping[str, str] = field(default_factory=dict)

    def __post_init__(self) -> None:
        if not 0 <= self.start_s < self.end_s:
            raise InputError(
                f"the range from {self.start_s:g} to {self.end_s:g} s is empty or negative; "
                "give seconds from the recording's beginning, with --start before --end"
            )

    def span_ns(self, origin_ns: int, skip_s: float = 0.0) -> tuple[int, int]:
        """The start and the end, for a recording that begins at `origin_ns`."""
        start_s, end_s = min(self.start_s + skip_s, _LONGEST_S), min(self.end_s, _LONGEST_S)
        return origin_ns + round(start_s * NANOSECONDS), origin_ns + round(end_s * NANOSECONDS)

    def share_of(self, duration_s: float) -> float:
        """How much of a recording is chosen. One of unknown length has a duration of 0."""
        if self.start_s > duration_s > 0:
            raise InputError(
                f"--start is {self.start_s:g} s, but the recording lasts {duration_s:.2f} s; "
                "count from its beginning"
            )
        return (min(self.end_s, duration_s) - self.start_s) / duration_s if duration_s else 1.0


EVERYTHING = Selection()


@dataclass(frozen=True)
class Stream:
    """One camera's footage. The count is that of the selection, as far as headers tell."""

    width: int
    height: int
    frame_count: int
    frame_rate: float

    @property
    def duration_s(self) -> float:
        return self.frame_count / self.frame_rate


class Source(Protocol):
    """Footage on disk, which holds nothing open between reads."""

    skipped: Counter[str]
    """By camera, the frames that the latest read could not decode."""

    @property
    def streams(self) -> Mapping[str, Stream]:
        """By the name that the file or topic gives."""

    def as_recorded(self, stream: str, camera: Camera) -> Camera:
        """A calibrated camera, after any rectifying or cropping that the footage tells of."""

    def read(
        self, camera_names: Mapping[str, str], start_s: float = 0.0
    ) -> Generator[Frame, None, None]:
        """The frames of the streams named by the keys, in order, labelled with the values.

        `start_s` skips that much more of the selection, without decoding it.
        """
