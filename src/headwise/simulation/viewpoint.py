"""One fixed camera filming people in a room."""

from collections.abc import Sequence

import cv2
import numpy as np
from numpy.random import Generator

from headwise.arrays import Floats, Image
from headwise.compiled import compiled
from headwise.geometry.camera import Camera
from headwise.geometry.rig import UP
from headwise.geometry.sightlines import view_axes
from headwise.simulation.backdrop import cast_backdrop
from headwise.simulation.furnishing import Room
from headwise.simulation.lighting import Figure, Light
from headwise.simulation.raster import render
from headwise.simulation.sensor import Grain, random_sensor

_SHADOW_CELL_M = 0.02
# Right and up from a head's centre, in metres: where its visibility is probed.
_HEAD_PROBES = np.array([(x, y) for x in (-0.05, 0, 0.05) for y in (-0.075, -0.025, 0.025, 0.075)])
_OWN_DEPTH_M = 0.22  # a hat's brim reaches this far from the head's centre


class Viewpoint:
    def __init__(self, rng: Generator, room: Room, light: Light, camera: Camera) -> None:
        self.camera = camera
        self._backdrop = cast_backdrop(room, light, camera)
        self._sensor = random_sensor(rng)
        self._grain = Grain(rng, camera.width * camera.height)
        self._corner = room.bounds[0]
        self._cells = np.ceil(np.ptp(room.bounds, axis=0) / _SHADOW_CELL_M).astype(int) + 1
        points = self._backdrop.points
        column, row = np.moveaxis(self._cell_of(points[..., :2]), -1, 0)
        self._floor_cell = np.where(points[..., 2] < 0.01, row * self._cells[0] + column, -1)

    def film(
        self, figures: Sequence[Figure], brightness: Floats | float, rng: Generator
    ) -> tuple[Image, Floats]:
        """The image, and the visible share of each figure's head."""
        image = _shadowed(self._backdrop.image, self._floor_cell, self._shadows(figures).ravel())
        depth = self._backdrop.depth.copy()
        distances = [np.linalg.norm(f.head_centre - self.camera.position) for f in figures]
        for index in np.argsort(distances)[::-1]:
            if layer := render(figures[index], self.camera):
                layer.draw_on(image, depth)
        visible = np.array([self._visible_share(f.head_centre, depth) for f in figures])
        return self._sensor.capture(image, brightness, self._grain.like(image, rng)), visible

    def _cell_of(self, floor_points: Floats) -> np.ndarray:
        cells = (floor_points - self._corner) / _SHADOW_CELL_M
        return np.clip(cells, 0, self._cells - 1).astype(np.int32)

    def _shadows(self, figures: Sequence[Figure]) -> Image:
        """The floor from above, 255 where nobody shades it."""
        floor = np.full(self._cells[::-1], 255, np.uint8)
        for figure in figures:
            key, points = figure.light.directions[0], figure.points[::5]
            fallen = points[:, :2] - points[:, 2:] * key[:2] / max(key[2], 0.5)
            cv2.fillConvexPoly(floor, cv2.convexHull(self._cell_of(fallen)), 190)
        return cv2.blur(floor, (9, 9))

    def _visible_share(self, head: Floats, depth: Floats) -> float:
        camera = self.camera
        probes = head + _HEAD_PROBES @ view_axes(camera.position, head, UP)[:2]
        columns, rows = np.rint(camera.project(probes[camera.sees(probes)])).astype(int).T
        head_depth = camera.rotation[2] @ (head - camera.position)
        return float(np.sum(depth[rows, columns] > head_depth - _OWN_DEPTH_M) / len(probes))


@compiled
def _shadowed(image: Image, floor_cell: np.ndarray, shadows: Image) -> Image:
    shaded = image.copy()
    for y in range(image.shape[0]):
        for x in range(image.shape[1]):
            if floor_cell[y, x] >= 0 and shadows[floor_cell[y, x]] < 255:
                for c in range(3):
                    shaded[y, x, c] = np.int32(image[y, x, c]) * shadows[floor_cell[y, x]] // 255
    return shaded
