"""What one camera showed during a few seconds: its heads, and whether its picture lives."""

from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from headwise.arrays import Bools, Floats, Image, Ints
from headwise.checking.spotter import SPOT, Spotter
from headwise.errors import InputError
from headwise.geometry.camera import ASSUMED_VIEW_DEG, Camera, pinhole
from headwise.records import NANOSECONDS, Frame
from headwise.vision.describer import Describer
from headwise.vision.detector import Detector

STRETCH_S, PICTURES = 8.0, 48  # of a full survey
OFTEN = 0.25  # of the pictures
_SEARCH_EVERY = 3
_MOVING_WIDTHS, _SURE_ODDS = 0.25, 5.0
_THUMBNAIL = (54, 96)  # rows, columns


@dataclass(frozen=True, eq=False)
class Survey:
    """One entry per sampled picture: its stamp in seconds, its `SPOT` rows and its thumbnail."""

    name: str
    size: tuple[int, int]
    period_s: float  # between the camera's frames, of which only some are sampled
    times: Floats
    spots: tuple[np.ndarray, ...]
    thumbnails: Image

    @cached_property
    def all_spots(self) -> np.ndarray:
        return np.concatenate([np.zeros(0, SPOT), *self.spots])

    @cached_property
    def _tracks(self) -> Ints:
        return np.unique(self.all_spots["track"], return_inverse=True)[1]

    def _track_means(self, values: Floats) -> Floats:
        return (np.bincount(self._tracks, values) / np.bincount(self._tracks))[self._tracks]

    @cached_property
    def is_moving(self) -> Bools:
        """For each of `all_spots`, whether its track goes anywhere."""
        pixels, widths = self.all_spots["pixel"], self.all_spots["width_px"]
        strays = np.hypot(*(values - self._track_means(values) for values in pixels.T)) / widths
        return self._track_means(np.square(strays)) > _MOVING_WIDTHS**2

    @cached_property
    def odds(self) -> Floats:
        """For each of `all_spots`: a glimpse of a head that was clear before counts as clear."""
        return np.maximum(self.all_spots["odds"], self._track_means(self.all_spots["odds"]))

    @property
    def moving_spots(self) -> np.ndarray:
        """Those that are surely people, and not furniture or posters."""
        return self.all_spots[self.is_moving & (self.odds > _SURE_ODDS)]

    @property
    def sees_movement(self) -> bool:
        return len(self.moving_spots) > OFTEN * len(self.times)

    def between(self, start_s: float, end_s: float) -> "Survey":
        kept = slice(*np.searchsorted(self.times, (start_s, end_s)))
        times, spots, thumbnails = self.times[kept], self.spots[kept], self.thumbnails[kept]
        return replace(self, times=times, spots=spots, thumbnails=thumbnails)


class Surveyor:
    """Takes one camera's sampled frames, which must be of one size and in order."""

    def __init__(
        self, camera: Camera, size: tuple[int, int], detector: Detector, describer: Describer
    ) -> None:
        lens = fitted(camera, size) or pinhole(camera.name, *size, ASSUMED_VIEW_DEG)
        lens = replace(lens, rotation=np.eye(3), translation=np.zeros(3))
        self._spotter = Spotter(lens, detector, describer)
        self.name, self.size = camera.name, size
        self.times: list[float] = []
        self.spots: list[np.ndarray] = []
        self._thumbnails: list[Image] = []

    def add(self, frame: Frame, tiles: int | None = None) -> None:
        """Search so many `tiles` for new heads; by default, all of every third picture."""
        if tiles is None and len(self.times) % _SEARCH_EVERY:
            tiles = 0
        self.times.append(frame.stamp_ns / NANOSECONDS)
        self.spots.append(self._spotter.spot(frame.image, tiles))
        self._thumbnails.append(thumbnail(frame.image))

    def survey(self, period_s: float) -> Survey:
        times, thumbnails = np.array(self.times), np.array(self._thumbnails)
        return Survey(self.name, self.size, period_s, times, tuple(self.spots), thumbnails)


def thumbnail(image: Image) -> Image:
    """Green pixels, picked and not averaged, so that a live sensor's noise remains."""
    rows, columns = (
        np.linspace(0, side - 1, count).astype(int)
        for side, count in zip(image.shape[:2], _THUMBNAIL, strict=True)
    )
    return image[rows[:, None], columns, 1]


def fitted(camera: Camera, size: tuple[int, int]) -> Camera | None:
    """The camera for pictures of this size, if it can have taken them."""
    with suppress(InputError):
        return camera.for_stream(*size)
    return None
