"""One camera's share of the search for new heads."""

import math
from collections.abc import Iterator

import numpy as np

from headwise.arrays import Floats, Image
from headwise.geometry.camera import Camera
from headwise.geometry.rig import UP
from headwise.room.settings import TrackerSettings
from headwise.vision.changes import WatchedTile
from headwise.vision.detector import Detector
from headwise.vision.network import HEAD_WIDTH_M
from headwise.vision.search import Sweep, search_tiles
from headwise.vision.sightings import guess_heads

_NEAREST_M, _MIN_DETECTION = 0.6, 0.27
_LONGEST_CREDIT_S = 0.07
_SETTLING_S = 0.6  # until then even unchanged tiles are searched, as a crowd takes several sweeps


class Scanner:
    """Searches the whole of its first image, and after that a few tiles of each."""

    def __init__(self, camera: Camera, settings: TrackerSettings, rank: int) -> None:
        self.camera = camera
        head_px = camera.focal_px * HEAD_WIDTH_M
        smallest = max(settings.smallest_head, head_px / settings.max_range)
        right, down, _ = camera.rotation @ UP
        roll = math.atan2(right, -down)
        tiles = search_tiles(camera.width, camera.height, smallest, head_px / _NEAREST_M, roll)
        self._tiles = [WatchedTile(tile, turn) for turn, tile in enumerate(tiles)]
        # Cameras start out of step, so that their tiles fall on different frames.
        self._sweep = Sweep([t.pixels for t in tiles], settings.search_period, rank * 0.618 % 1)
        self._time: float | None = None

    def scan(self, detector: Detector, image: Image, time: float, pace: float) -> Iterator[Floats]:
        """For each tile that is due, the guessed positions of its heads, likeliest first."""
        # A slow step must not earn the next one more work, or an overloaded node never recovers.
        elapsed_s = math.inf if self._time is None else min(time - self._time, _LONGEST_CREDIT_S)
        self._time = time
        for index in self._sweep.due(pace * elapsed_s):
            tile = self._tiles[index].to_search(image, is_urgent=time < _SETTLING_S)
            if tile is None or not len(found := tile.search(detector, image, _MIN_DETECTION)):
                yield np.empty((0, 3))
            else:
                found = found[np.argsort(-found[:, 3], kind="stable")]
                yield guess_heads(self.camera, found[:, :2], found[:, 2])
