"""A hovering camera filming people in a room."""

from collections.abc import Sequence

import cv2
import numpy as np
from numpy.random import Generator

from headwise.arrays import Image
from headwise.geometry.angles import direction
from headwise.geometry.camera import Camera, pinhole
from headwise.simulation.backdrop import cast_backdrop
from headwise.simulation.furnishing import Room
from headwise.simulation.hover import Hover
from headwise.simulation.lighting import Figure, Light
from headwise.simulation.raster import render
from headwise.simulation.sensor import Grain, random_sensor

_WIDE_VIEW = (1500, 1100, 102.0)  # pixels and degrees: the lens's view, with room to sway
_GRID_PX = 8


class DroneViewpoint:
    """The room is ray-cast once, through a wide lens, and warped into each picture.

    Its parallax is that of one surface at its median depth, and it never hides anybody.
    """

    def __init__(
        self, rng: Generator, room: Room, light: Light, lens: Camera, hover: Hover
    ) -> None:
        ahead = hover.home + direction(hover.heading)
        self._wide = pinhole(lens.name, *_WIDE_VIEW).aimed(hover.home, ahead)
        backdrop = cast_backdrop(room, light, self._wide)
        self._room_image, self._room_range = backdrop.image, float(np.median(backdrop.depth))
        self._sensor, self._grain = random_sensor(rng), Grain(rng, lens.width * lens.height)
        # The warp is smooth, so it is found on a coarse grid that overhangs the image.
        columns, rows = (np.arange(-1, n // _GRID_PX + 2) for n in (lens.width, lens.height))
        self._rays = lens.rays(
            np.dstack(np.meshgrid(columns, rows)) * _GRID_PX + (_GRID_PX - 1) / 2
        )

    def film(
        self, camera: Camera, figures: Sequence[Figure], brightness: float, rng: Generator
    ) -> Image:
        """`camera` is the lens at its present pose."""
        points = camera.position + self._room_range * self._rays @ camera.rotation
        coarse = self._wide.project(points).astype(np.float32)
        fine = cv2.resize(coarse, None, fx=_GRID_PX, fy=_GRID_PX)[_GRID_PX:, _GRID_PX:]
        sources = fine[: camera.height, : camera.width]
        image = cv2.remap(
            self._room_image, sources, None, cv2.INTER_LINEAR, None, cv2.BORDER_REFLECT
        )
        depth = np.full(image.shape[:2], np.inf, np.float32)
        for figure in sorted(
            figures, key=lambda f: -np.linalg.norm(f.head_centre - camera.position)
        ):
            if layer := render(figure, camera):
                layer.draw_on(image, depth)
        return self._sensor.capture(image, brightness, self._grain.like(image, rng))
