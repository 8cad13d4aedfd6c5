"""A drone's camera and body, in the geometry's terms."""

import numpy as np

from headwise.ardrone.calibration import FRONT_DISTORTION, front_camera_matrix
from headwise.ardrone.navdata import Motion
from headwise.ardrone.pave import RESOLUTIONS, Size
from headwise.arrays import Floats
from headwise.geometry.angles import orientation
from headwise.geometry.camera import Camera


def typical_lens(name: str, size: Size = RESOLUTIONS["720p"]) -> Camera:
    return Camera(name, *size, front_camera_matrix(*size), np.array(FRONT_DISTORTION))


def body_axes(motion: Motion) -> Floats:
    """Columns forward, left and up, about the drone's own zero of yaw."""
    return orientation(motion.yaw, -motion.pitch, motion.roll)
