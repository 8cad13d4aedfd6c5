"""One person at a time, seen by a rig: only the pixels around the head are drawn."""

from dataclasses import replace

import numpy as np
from numpy.random import Generator

from headwise.arrays import Floats
from headwise.geometry.camera import Camera
from headwise.geometry.rig import Rig
from headwise.room.views import Views
from headwise.simulation.lighting import light_figure, random_light
from headwise.simulation.patterns import clutter
from headwise.simulation.person import Person
from headwise.simulation.poses import random_posture
from headwise.simulation.raster import render
from headwise.simulation.sensor import Grain, random_sensor
from headwise.vision.sightings import View

_WINDOW_M = 0.5
_LARGEST_WINDOW_PX = 96  # crops are smaller still, so finer pixels would change nothing
_WALL_PX = 512


class Snapshots:
    def __init__(self, rng: Generator, rig: Rig) -> None:
        self._rng, self._rig = rng, rig
        walls = [clutter(rng, _WALL_PX, _WALL_PX, rng.integers(10, 400)) for _ in range(12)]
        self._walls = np.clip(walls, 0, 255).astype(np.uint8)
        self._grain = Grain(rng, _LARGEST_WINDOW_PX**2)

    def take(self, person: Person, head: Floats, pan: float, cameras: list[int]) -> Views:
        """Small images of a person with their head at `head`, from those cameras of the rig."""
        rng = self._rng
        posture = random_posture(rng, pan)
        posture = replace(posture, head_tilt=0.7 * posture.head_tilt)
        figure = light_figure(person, posture, random_light(rng))
        shift = head - figure.head_centre
        figure = replace(figure, head_centre=head, points=figure.points + shift.astype(np.float32))
        views = {}
        for index in cameras:
            camera = _window(self._rig.cameras[index], head)
            top, left = rng.integers(_WALL_PX - camera.width, size=2)
            wall = self._walls[rng.integers(len(self._walls))]
            image = wall[top : top + camera.height, left : left + camera.width].copy()
            if layer := render(figure, camera):
                layer.draw_on(image, np.full(image.shape[:2], np.inf, np.float32))
            grain = self._grain.like(image, rng)
            views[index] = View(
                camera, random_sensor(rng).capture(image, rng.uniform(0.7, 1.15), grain)
            )
        return views


def _window(camera: Camera, head: Floats) -> Camera:
    """The part of a camera's sensor around a head."""
    side = _WINDOW_M * camera.focal_px / np.linalg.norm(head - camera.position)
    scale = min(_LARGEST_WINDOW_PX / side, 1)
    side_px = max(int(side * scale), 8)
    matrix = camera.matrix.copy()
    matrix[:2, 2] -= camera.project(head)
    matrix[:2] *= scale
    matrix[:2, 2] += side_px / 2
    return replace(camera, width=side_px, height=side_px, matrix=matrix)
