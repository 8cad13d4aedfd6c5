"""The room from above, coloured by how many cameras see a head at each spot."""

import numpy as np

from headwise.arrays import Floats, Image
from headwise.drawing import pen
from headwise.drawing.floor_plan import FloorPlan
from headwise.drawing.people import Colour
from headwise.geometry.rig import Rig

_SIDE_PX, _CELL_PX = 800, 4
_COUNTS: dict[str, Colour] = {
    "no camera": (46, 38, 32),
    "1: rough distance": (48, 52, 104),
    "2": (44, 112, 132),
    "3": (66, 120, 62),
    "4 or more": (110, 164, 70),
}


class CoverageMap(FloorPlan):
    """For a levelled rig. `heads` are marked, and framed."""

    def __init__(self, rig: Rig, height_m: float, heads: Floats) -> None:
        self._height_m, self._heads = height_m, heads
        super().__init__(rig, _SIDE_PX, _SIDE_PX)
        self._show(np.vstack([self._bounds, heads[:, :2]]))

    def picture(self, note: str = "") -> Image:
        canvas = self._background.copy()
        for pixel in self._pixels(self._heads):
            pen.disc(canvas, pixel, 2, pen.LIGHT)
        title = f"Cameras that see a head at {self._height_m:.1f} m{note}. Dots: heads found."
        pen.text(canvas, title, (0, 0), pen.LIGHT, 13, (0, 0), plate=pen.BACKDROP)
        for row, (label, colour) in enumerate(_COUNTS.items()):
            pen.text(canvas, label, (0, _SIDE_PX - 21 * row), pen.LIGHT, 12, (0, 1), plate=colour)
        return canvas

    def _draw_grid(self) -> None:
        steps = (np.arange(0, _SIDE_PX, _CELL_PX) + (_CELL_PX - _SIDE_PX) / 2) / self._px_per_m
        x, y = np.meshgrid(self._centre[0] + steps, self._centre[1] - steps)
        counts = self._rig.view_count(np.dstack([x, y, np.full_like(x, self._height_m)]))
        cells = np.array(list(_COUNTS.values()), np.uint8)[np.minimum(counts, len(_COUNTS) - 1)]
        self._background[:] = cells.repeat(_CELL_PX, axis=0).repeat(_CELL_PX, axis=1)
        super()._draw_grid()
