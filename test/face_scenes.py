"""Simulated people before a plain wall, with truth worked out apart from the face code."""

from functools import cache

import numpy as np

from headwise.geometry.camera import pinhole
from headwise.records import Frame
from headwise.simulation.lighting import Light, light_figure
from headwise.simulation.person import random_person
from headwise.simulation.skeleton import Posture
from headwise.training.face_portraits import before_wall

LENS = pinhole("drone", 640, 360, 60)
_LIGHT = Light(
    np.full(3, 0.55), np.array([(0.8, 0, 0.6), (0, 1.0, 0)]), np.full((2, 3), [[0.5], [0.1]])
)


@cache
def _person(seed):
    plain = {"hat": "none", "mask": False, "glasses": False, "hair_style": "short", "beard": 0.0}
    return random_person(np.random.default_rng(seed), height_m=1.71, skin_tone=0.2, **plain)


def standing(pan_deg=0.0, y=0.0, tilt_deg=0.0, seed=0):
    """Somebody at x = 0, who faces +x at a pan of 0."""
    pan = np.radians(pan_deg)
    posture = Posture((0.0, y), body_pan=pan, head_pan=pan, head_tilt=np.radians(tilt_deg))
    return light_figure(_person(seed), posture, _LIGHT)


def camera_before(distance=1.5, turn_deg=0.0, roll_deg=0.0, lens=LENS):
    """A level camera on the +x axis, which looks back along it but for its turn to the left."""
    position, pan = np.array([distance, 0, 1.6]), np.radians(180 + turn_deg)
    return lens.aimed(
        position, position + np.array([np.cos(pan), np.sin(pan), 0]), np.radians(roll_deg)
    )


def picture(camera, *figures):
    return before_wall(np.full((camera.height, camera.width, 3), 170.0), figures, camera)


def frame(image, time=0.0):
    return Frame("drone", round(time * 1e9), image)


def true_yaw_deg(camera, figure, pan_deg):
    """Pan is the bearing from the head to the camera, plus yaw."""
    x, y, _ = camera.position - figure.head_centre
    return pan_deg - np.degrees(np.arctan2(y, x))
