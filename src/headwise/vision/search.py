"""Searching a whole image for heads, a tile at a time."""

import math
from dataclasses import dataclass

import cv2
import numpy as np

from headwise.arrays import Floats, Image
from headwise.vision.cutting import cut, halved
from headwise.vision.detector import LARGEST_PX, SMALLEST_PX, STRIDE_PX, Detector

_OVERLAP_PX = 3 * STRIDE_PX  # context on each side of a tile, in which heads are left to the next
_BORDER_PX = STRIDE_PX
_TILE_PX = (352, 200)
_ROLL_STEP = math.radians(15)  # the detector copes with what is left
_LEVEL_STEP = SMALLEST_PX / LARGEST_PX


@dataclass(frozen=True, eq=False)
class Tile:
    """A part of the image, turned upright and scaled to bring some head sizes into range."""

    to_image: Floats  # 2 × 3, from the tile's pixels
    size: tuple[int, int]
    scale: float
    core: Floats  # 2 × 2: the least and greatest column and row that the tile answers for

    @property
    def pixels(self) -> int:
        return self.size[0] * self.size[1]

    def search(self, detector: Detector, image: Image, min_score: float) -> Floats:
        """Rows of column, row and width in the image's pixels, and score."""
        found = detector(self._cut(image), min_score)
        found = found[
            np.all((found[:, :2] >= self.core[0]) & (found[:, :2] < self.core[1]), axis=1)
        ]
        found[:, :2] = found[:, :2] @ self.to_image[:, :2].T + self.to_image[:, 2]
        found[:, 2] /= self.scale
        return found

    def _cut(self, image: Image) -> Image:
        # Bilinear sampling aliases below half size, so sample finer there and average down.
        finer = 1 if self.scale >= 0.4 else 2 if self.scale >= 0.15 else 4
        matrix = self.to_image @ [
            [1 / finer, 0, 0.5 / finer - 0.5],
            [0, 1 / finer, 0.5 / finer - 0.5],
            [0, 0, 1],
        ]
        size = (self.size[0] * finer, self.size[1] * finer)
        picture = cut(image, matrix, size, cv2.INTER_LINEAR, cv2.BORDER_REPLICATE)
        while picture.shape[1] > self.size[0]:  # OpenCV halves far faster than it quarters
            picture = halved(picture)
        return picture


def search_tiles(
    width: int, height: int, smallest_px: float, largest_px: float, roll: float = 0.0
) -> list[Tile]:
    """Tiles that cover an image for heads of these widths, whose crowns lean right by `roll`."""
    roll = round(roll / _ROLL_STEP) * _ROLL_STEP
    turn = np.array([[math.cos(roll), -math.sin(roll)], [math.sin(roll), math.cos(roll)]])
    corners = np.array([(0, 0), (width, 0), (0, height), (width, height)]) @ turn
    tiles, scale = [], SMALLEST_PX / smallest_px
    while True:
        low, high = (
            scale * corners.min(axis=0) - _BORDER_PX,
            scale * corners.max(axis=0) + _BORDER_PX,
        )
        counts = np.maximum(np.round((high - low) / _TILE_PX), 1).astype(int)
        core = (high - low) / counts
        for cell in np.ndindex(*counts):
            before = _OVERLAP_PX * (np.array(cell) > 0)
            after = _OVERLAP_PX * (np.array(cell) < counts - 1)
            start = low + core * cell - before
            columns, rows = (np.ceil((before + core + after) / STRIDE_PX) * STRIDE_PX).astype(int)
            to_image = np.column_stack([turn, turn @ start]) / scale
            tiles.append(
                Tile(
                    to_image,
                    (int(columns), int(rows)),
                    scale,
                    np.stack([before - 2, before + core + 2]),
                )
            )
        if LARGEST_PX / scale >= largest_px:
            return tiles
        scale *= _LEVEL_STEP


class Sweep:
    """Takes turns through a list of costs, spending a budget that accrues with time."""

    def __init__(self, costs: list[int], period_s: float, phase: float = 0.0) -> None:
        self._costs, self._period_s = costs, period_s
        self._next, self._credit = 0, -phase * max(costs)

    def due(self, elapsed_s: float) -> list[int]:
        """Indices to do now; all of them once `elapsed_s` reaches the period."""
        if elapsed_s >= self._period_s:
            return list(range(len(self._costs)))
        self._credit += sum(self._costs) * elapsed_s / self._period_s
        due: list[int] = []
        while len(due) < len(self._costs) and self._credit >= self._costs[self._next] / 2:
            due.append(self._next)
            self._credit -= self._costs[self._next]
            self._next = (self._next + 1) % len(self._costs)
        return due
