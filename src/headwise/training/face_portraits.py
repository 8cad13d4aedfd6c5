"""Simulated portraits with exact truth, as a drone or a webcam would take them."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.random import Generator

from headwise.arrays import Floats, Image
from headwise.face.tables import yaw_and_tilt
from headwise.geometry.angles import direction
from headwise.geometry.camera import Camera
from headwise.simulation.lighting import Figure, light_figure, random_light
from headwise.simulation.patterns import clutter
from headwise.simulation.person import random_person
from headwise.simulation.poses import random_posture
from headwise.simulation.raster import render
from headwise.simulation.sensor import Grain, random_sensor

_FIELD_M = 0.6
_PIXELS_PER_M, _DISTANCES_M = (115, 600), (0.8, 5.0)
_STEEPEST_TILT = math.radians(35)
_WALLS, _WALL_PX = 12, 400
_POSES, _VIEWS_PER_POSE = 4, 2
PORTRAITS_PER_PERSON = _POSES * _VIEWS_PER_POSE


@dataclass(frozen=True, eq=False)
class Portrait:
    """A part of an upright camera's image. The camera is at the origin of its optical frame."""

    person: int
    camera: Camera
    image: Image
    head: Floats
    truth: Floats  # yaw, tilt and log distance


def simulated_portraits(
    rng: Generator, people: int, widest_yaw: float, **fixed_looks: Any
) -> Iterator[Portrait]:
    """`PORTRAITS_PER_PERSON` of each new person, before cluttered walls, on and off the axis."""
    walls = [clutter(rng, _WALL_PX, _WALL_PX, int(rng.integers(5, 300))) for _ in range(_WALLS)]
    grain = Grain(rng, _WALL_PX**2)
    for number in range(people):
        person = random_person(rng, **fixed_looks)
        for _ in range(_POSES):
            posture = random_posture(rng, head_pan=0.0)
            tilt = float(np.clip(posture.head_tilt, -_STEEPEST_TILT, _STEEPEST_TILT))
            figure = light_figure(person, replace(posture, head_tilt=tilt), random_light(rng))
            for _ in range(_VIEWS_PER_POSE):
                camera = _camera_near(rng, figure.head_centre, widest_yaw)
                picture = before_wall(walls[rng.integers(_WALLS)], [figure], camera)
                image = random_sensor(rng).capture(picture, 1.0, grain.like(picture, rng))
                head = camera.rotation @ figure.head_centre + camera.translation
                angles = yaw_and_tilt(head, camera.rotation @ direction(0.0, tilt))
                truth = np.array([*angles, np.log(np.linalg.norm(head))])
                lens = replace(camera, rotation=np.eye(3), translation=np.zeros(3))
                yield Portrait(number, lens, image, head, truth)


def _camera_near(rng: Generator, head: Floats, widest_yaw: float) -> Camera:
    """A level camera that looks past the head, and whose image is cut down to the part near it."""
    pixels_per_m, distance = (
        np.exp(rng.uniform(*np.log(r))) for r in (_PIXELS_PER_M, _DISTANCES_M)
    )
    bearing = rng.uniform(-widest_yaw, widest_yaw)
    position = head + distance * direction(bearing, rng.normal(0.03, 0.13))
    target = position - direction(bearing + rng.uniform(-0.45, 0.45))
    side, focal = round(_FIELD_M * pixels_per_m), pixels_per_m * distance
    matrix = np.diag([focal, focal, 1.0])
    camera = Camera("portrait", side, side, matrix).aimed(position, target)
    matrix[:2, 2] = side * rng.uniform(0.4, 0.6, 2) - camera.project(head)
    return replace(camera, matrix=matrix)


def before_wall(wall: Floats, figures: Sequence[Figure], camera: Camera) -> Image:
    """The figures, drawn over the top left part of a picture."""
    picture = np.clip(wall[: camera.height, : camera.width], 0, 255).astype(np.uint8)
    depth = np.full(picture.shape[:2], np.inf, np.float32)
    for figure in figures:
        if layer := render(figure, camera):
            layer.draw_on(picture, depth)
    return picture
