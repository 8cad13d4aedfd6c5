"""Cameras' views in a grid, beside a plan."""

import math
from collections.abc import Callable, Sequence

import cv2
import numpy as np

from headwise.arrays import Image
from headwise.drawing import pen
from headwise.geometry.camera import Camera
from headwise.records import NANOSECONDS, Frame

_VIEWS_PX = (1280, 960)  # the most that the views take together
_PLAN_WIDTH_PX, _LEAST_HEIGHT_PX, _GAP_PX = 600, 540, 4
_STALE_S = 1.0


class Mosaic:
    """Pictures of one size, `width` × `height`. A camera's last view stays for a second."""

    def __init__(self, cameras: Sequence[Camera]) -> None:
        columns, cell_width, cell_height = _grid(cameras)
        views_height = math.ceil(len(cameras) / columns) * (cell_height + _GAP_PX) + _GAP_PX
        views_width = columns * (cell_width + _GAP_PX) + _GAP_PX
        self.width = views_width + _PLAN_WIDTH_PX + _GAP_PX
        self.height = max(views_height, _LEAST_HEIGHT_PX)
        self._canvas = np.full((self.height, self.width, 3), pen.BACKDROP, np.uint8)

        self._tiles: dict[str, Image] = {}  # windows on the canvas
        for index, camera in enumerate(cameras):
            scale = min(cell_width / camera.width, cell_height / camera.height)
            width, height = round(camera.width * scale), round(camera.height * scale)
            row, column = divmod(index, columns)
            left = _GAP_PX + column * (cell_width + _GAP_PX) + (cell_width - width) // 2
            top = _GAP_PX + row * (cell_height + _GAP_PX) + (cell_height - height) // 2
            top += (self.height - views_height) // 2
            self._tiles[camera.name] = self._canvas[top : top + height, left : left + width]
        self._plan_tile = self._canvas[_GAP_PX:-_GAP_PX, views_width:-_GAP_PX]
        self.plan_size = _PLAN_WIDTH_PX, len(self._plan_tile)
        self._shown_ns: dict[str, int] = {}
        self._start_ns: int | None = None

    def show(self, frame: Frame, annotate: Callable[[Image], None]) -> None:
        """`annotate` draws on a resized copy of the frame's image."""
        tile = self._tiles[frame.camera]
        view = _resized(frame.image, tile.shape[1], tile.shape[0])
        annotate(view)
        tile[:] = _titled(view, frame.camera)
        self._shown_ns[frame.camera] = frame.stamp_ns

    def compose(self, stamp_ns: int, plan: Image, caption: str) -> Image:
        """A new image, with the time and `caption` over the plan."""
        for name, tile in self._tiles.items():
            if abs(stamp_ns - self._shown_ns.get(name, -math.inf)) / NANOSECONDS > _STALE_S:
                tile[:] = _titled(np.zeros_like(tile), f"{name}: no picture")
        if self._start_ns is None or stamp_ns < self._start_ns:
            self._start_ns = stamp_ns
        elapsed_s = (stamp_ns - self._start_ns) / NANOSECONDS
        pen.text(plan, f"{elapsed_s:.1f} s   {caption}", (6, 6), pen.LIGHT, 14, anchor=(0, 0))
        self._plan_tile[:] = plan
        return self._canvas.copy()


def _grid(cameras: Sequence[Camera]) -> tuple[int, int, int]:
    """The number of columns that gives the largest views, and a cell's even width and height."""
    aspect = float(np.median([camera.width / camera.height for camera in cameras]))

    def cell_width(columns: int) -> float:
        rows = math.ceil(len(cameras) / columns)
        return min(_VIEWS_PX[0] / columns, _VIEWS_PX[1] / rows * aspect)

    columns = max(range(1, len(cameras) + 1), key=cell_width)
    width = cell_width(columns)
    return columns, 2 * round(width / 2), 2 * round(width / aspect / 2)


def _resized(image: Image, width: int, height: int) -> Image:
    """Halving first avoids aliasing, and is faster than `INTER_AREA` at an uneven ratio."""
    while image.shape[1] > 2 * width:
        image = cv2.resize(image, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_LINEAR)
    return cv2.resize(image, (width, height), interpolation=cv2.INTER_LINEAR)


def _titled(view: Image, title: str) -> Image:
    pen.text(view, title, (0, 0), pen.LIGHT, 12, anchor=(0, 0), plate=pen.BACKDROP)
    return view
