"""What bags and videos have in common."""

from collections.abc import Generator, Mapping
from dataclasses import dataclass
from typing import Protocol

from headwise.records import Frame


@dataclass(frozen=True)
class Stream:
    """One camera's footage."""

    width: int
    height: int
    frame_count: int
    duration_s: float

    @property
    def frame_rate(self) -> float:
        return self.frame_count / self.duration_s


class Source(Protocol):
    """Footage on disk, which holds nothing open between reads."""

    @property
    def streams(self) -> Mapping[str, Stream]:
        """By the name that the file or topic gives."""

    def read(self, camera_names: Mapping[str, str]) -> Generator[Frame, None, None]:
        """The frames of the streams named by the keys, in order, labelled with the values."""
