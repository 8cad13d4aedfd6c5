"""One view of a check: the floor's grid, the heads found, and where the calibration puts them."""

from collections.abc import Sequence

import cv2
import numpy as np

from headwise.arrays import Floats, Image
from headwise.drawing import pen
from headwise.drawing.people import Colour
from headwise.drawing.view import canvas_projection
from headwise.geometry.camera import Camera

AS_CALIBRATED: Colour = (40, 190, 255)
MENDED: Colour = (255, 220, 70)
_FOUND: Colour = (110, 255, 110)
_FAULT: Colour = (40, 40, 190)
_LONG_SIDE_PX, _LEGEND_PX = 900, 30
_GRID_REACH_M, _GRID_PIECES_PER_M, _CROSS_PX = 6, 4, 9
_LEGEND = {
    "floor (1 m grid) and heads (+), as calibrated": AS_CALIBRATED,
    "a faulty camera's floor, once mended": MENDED,
    "heads (o) that this view finds by itself": _FOUND,
}


class CheckView:
    """A resized copy of an image, to draw on. Points are in a levelled frame."""

    def __init__(self, image: Image) -> None:
        self._scale = _LONG_SIDE_PX / max(image.shape)
        self.canvas = cv2.resize(image, None, None, self._scale, self._scale, cv2.INTER_AREA)

    def floor(self, camera: Camera, centre: Floats, colour: Colour) -> None:
        """In short pieces, as a lens bends lines and part of one may be behind it."""
        whole = np.arange(-_GRID_REACH_M, _GRID_REACH_M + 1)
        along = np.linspace(whole[0], whole[-1], _GRID_PIECES_PER_M * (len(whole) - 1) + 1)
        lines = np.dstack(np.meshgrid(along, whole))
        lines = np.vstack([lines, lines[..., ::-1]]) + np.round(centre[:2])
        pixels = canvas_projection(self.canvas, camera)(np.pad(lines, [(0, 0), (0, 0), (0, 1)]))
        pieces = np.stack([pixels[:, :-1], pixels[:, 1:]], axis=2).reshape(-1, 2, 2)
        pen.lines(self.canvas, pieces, colour)

    def found(self, pixels: Floats, widths_px: Floats) -> None:
        turns = np.linspace(0, 2 * np.pi, 25)
        ring = 0.7 * np.column_stack([np.cos(turns), np.sin(turns)])
        rings = (pixels[:, None] + ring * widths_px[:, None, None] + 0.5) * self._scale - 0.5
        pen.lines(self.canvas, rings, _FOUND, 2)

    def expected(self, camera: Camera, heads: Floats) -> None:
        arms = _CROSS_PX * np.array([[(-1, 0), (1, 0)], [(0, -1), (0, 1)]])
        crosses = canvas_projection(self.canvas, camera)(heads)[:, None, None] + arms
        pen.lines(self.canvas, crosses.reshape(-1, 2, 2), pen.BACKDROP, 4)
        pen.lines(self.canvas, crosses.reshape(-1, 2, 2), AS_CALIBRATED, 2)

    def title(self, name: str, faults: Sequence[str]) -> None:
        words = f"{name}: {', '.join(faults)}" if faults else name
        plate = _FAULT if faults else pen.BACKDROP
        pen.text(self.canvas, words, (0, 0), pen.LIGHT, 16, (0, 0), plate=plate)


def sheet(views: Sequence[Image]) -> Image:
    """The views in rows, over a legend."""
    height, width = np.max([(0, 0), *(view.shape[:2] for view in views)], axis=0) + 4
    columns = 2 if width > height else 4
    rows = -(-len(views) // columns)
    size = rows * height + _LEGEND_PX, max(columns * width, 2 * _LONG_SIDE_PX)
    canvas = np.full((*size, 3), pen.BACKDROP, np.uint8)
    for index, view in enumerate(views):
        top, left = np.multiply(divmod(index, columns), (height, width)) + 2
        canvas[top : top + view.shape[0], left : left + view.shape[1]] = view
    for index, (label, colour) in enumerate(_LEGEND.items()):
        pen.text(canvas, label, ((index + 0.5) * size[1] / 3, size[0] - _LEGEND_PX / 2), colour, 14)
    return canvas
