"""The timed records that stages take and give."""

from dataclasses import dataclass

import numpy as np

from headwise.arrays import Image

NANOSECONDS = 1_000_000_000


@dataclass(frozen=True, eq=False)
class Frame:
    """One camera's image, stamped with its capture time."""

    camera: str
    stamp_ns: int
    image: Image


@dataclass(frozen=True, eq=False)
class FrameSet:
    """What the cameras saw at about one moment. A camera may be missing."""

    stamp_ns: int
    frames: tuple[Frame, ...]


@dataclass(frozen=True, eq=False)
class Table:
    """A stage's result for one moment: a structured array, which travels as a `PointCloud2`."""

    stamp_ns: int
    rows: np.ndarray

    @property
    def time(self) -> float:
        """The stamp in seconds."""
        return self.stamp_ns / NANOSECONDS


def positions(rows: np.ndarray) -> np.ndarray:
    """The x, y and z columns as an N × 3 array."""
    return np.stack([rows["x"], rows["y"], rows["z"]], axis=-1).astype(float)


def set_positions(rows: np.ndarray, points: np.ndarray) -> None:
    """Fill the x, y and z columns from an N × 3 array."""
    rows["x"], rows["y"], rows["z"] = np.reshape(points, (-1, 3)).T
