"""Which part of a tile looks different since it was last searched."""

from dataclasses import replace

import cv2
import numpy as np

from headwise.arrays import Image
from headwise.vision.cutting import cut, halved
from headwise.vision.detector import STRIDE_PX
from headwise.vision.search import Tile

_SAMPLES = 4  # along each side of one of the detector's cells
_CHANGED_LEVELS, _EXPOSURE_DRIFT = 8, 0.2  # a little more or less light shows nothing new
_HEAD_CELLS, _CONTEXT_CELLS = 1, 3  # how far a head's middle may be from a change; what it needs
_TURNS_BETWEEN_WHOLE = 5  # a faint face that keeps still gets another chance this often


class WatchedTile:
    """Before a camera that stands still, most of a tile holds nothing new.

    Tiles that start at different turns spread the cost of their whole searches.
    """

    def __init__(self, tile: Tile, turn: int = 0) -> None:
        self._tile, self._turn = tile, turn
        self._cells = np.array(tile.size) // STRIDE_PX
        pitch = STRIDE_PX / _SAMPLES
        self._sampling = tile.to_image * (pitch, pitch, 1)
        self._searched: Image | None = None

    def to_search(self, image: Image, is_urgent: bool) -> Tile | None:
        """The part that is worth searching now, which counts as searched from then on."""
        columns, rows = (self._cells * _SAMPLES).tolist()
        # The border is blank, as one repeated pixel's noise would not average out.
        samples = cut(
            image, self._sampling, (columns, rows), cv2.INTER_NEAREST, cv2.BORDER_CONSTANT
        )
        sketch = halved(samples)
        self._turn += 1
        if self._searched is None or is_urgent or self._turn % _TURNS_BETWEEN_WHOLE == 0:
            self._searched = sketch
            return self._tile
        exposure = sum(cv2.mean(self._searched)) / (sum(cv2.mean(sketch)) + 1e-6)
        if abs(exposure - 1) < _EXPOSURE_DRIFT:
            sketch = cv2.convertScaleAbs(sketch, alpha=exposure)
        change = halved(cv2.absdiff(sketch, self._searched))
        is_changed = cv2.bitwise_not(cv2.inRange(change, (0, 0, 0), (_CHANGED_LEVELS,) * 3))
        left, top, width, height = cv2.boundingRect(is_changed)
        if not width:
            return None
        box = np.s_[2 * top : 2 * (top + height), 2 * left : 2 * (left + width)]
        self._searched[box] = sketch[box]
        return self._part(np.array([(left, top), (left + width, top + height)]))

    def _part(self, changed_cells: np.ndarray) -> Tile | None:
        tile, outward = self._tile, np.array([[-1], [1]])
        core = np.clip(STRIDE_PX * (changed_cells + _HEAD_CELLS * outward), *tile.core)
        if np.any(core[0] == core[1]):  # the change is a neighbouring tile's business
            return None
        reach = (_HEAD_CELLS + _CONTEXT_CELLS) * outward
        start, end = STRIDE_PX * np.clip(changed_cells + reach, 0, self._cells)
        to_image = np.column_stack([tile.to_image[:, :2], tile.to_image @ (*start, 1)])
        columns, rows = (end - start).tolist()
        return replace(tile, to_image=to_image, size=(columns, rows), core=core - start)
