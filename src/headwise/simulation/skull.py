"""The shape of a bare head.

Head coordinates are metres from the head's centre, the middle of the box from chin to crown and
brow to back: x out of the face, y to the left, z up.
"""

from dataclasses import dataclass

import cv2
import numpy as np
from numpy.random import Generator
from scipy.interpolate import PchipInterpolator

from headwise.arrays import Floats
from headwise.simulation.patterns import ramp

ROWS, COLUMNS = 52, 53
# Level slices in centimetres: height, front, back, half width.
_SLICES = np.array(
    [
        (-11.5, 6.6, 5.6, 0.4),
        (-11.0, 8.4, 3.0, 2.2),
        (-9.8, 9.0, 0.0, 3.8),
        (-8.0, 9.0, -3.6, 5.3),
        (-6.0, 9.4, -6.0, 6.1),
        (-3.0, 9.1, -8.0, 6.9),
        (0.0, 8.9, -9.4, 7.25),
        (2.5, 9.3, -9.8, 7.5),
        (5.5, 8.9, -9.3, 7.35),
        (8.2, 7.4, -7.8, 6.3),
        (10.2, 4.7, -5.5, 4.4),
        (11.2, 1.8, -3.0, 2.2),
        (11.5, -0.6, -0.8, 0.1),
    ]
)


@dataclass(frozen=True, eq=False)
class Skull:
    """A grid of surface points, crown first, and where the features lie on it."""

    points: Floats
    azimuth: Floats  # of each column, 0 at the nose
    half_width: float
    eye_y: float
    eye_z: float
    nose_z: float
    mouth_z: float

    def coordinates(self, rows: int, columns: int) -> tuple[Floats, Floats, Floats]:
        """|azimuth|, y and z at each texel of a texture stretched over the grid."""
        azimuth = np.broadcast_to(np.abs(self.azimuth), (ROWS, COLUMNS))
        grid = np.dstack([azimuth, self.points[..., 1:]]).astype(np.float32)
        at = np.meshgrid(np.linspace(0, COLUMNS - 1, columns), np.linspace(0, ROWS - 1, rows))
        return cv2.split(cv2.remap(grid, *(a.astype(np.float32) for a in at), cv2.INTER_LINEAR))


def spot(y: Floats, z: Floats, centre: tuple[float, float], size: tuple[float, float]) -> Floats:
    """A bell over the face at (y, z) = `centre`, mirrored left and right."""
    exponent = ((np.abs(y) - centre[0]) / size[0]) ** 2 + ((z - centre[1]) / size[1]) ** 2
    return np.exp(-np.minimum(exponent, 30))


def random_skull(rng: Generator) -> Skull:
    slices = _SLICES / 100
    jaw = ramp(slices[:, 0], -0.02, -0.09)
    brow = ramp(slices[:, 0], 0.02, 0.08)
    slices[:, 1] += jaw * rng.normal(-0.002, 0.005) + brow * (1 - brow) * rng.normal(0, 0.01)
    slices[:, 2] *= rng.normal(1, 0.04)
    slices[:, 3] *= rng.normal(1.01, 0.045) * (1 + jaw * rng.normal(0.02, 0.08))
    even = np.linspace(1, -1, ROWS)
    heights = 0.115 * (0.55 * even + 0.45 * np.sin(even * np.pi / 2))
    front, back, half_width = PchipInterpolator(slices[:, 0], slices[:, 1:])(heights).T[..., None]
    turn = np.linspace(-1, 1, COLUMNS)
    azimuth = np.pi * (0.35 * turn + 0.65 * turn**3)  # densest over the face
    facing = np.cos(azimuth)
    flatness = np.where(facing > 0, rng.uniform(0.65, 0.95), 0.95)
    x = (front + back) / 2 + (front - back) / 2 * np.sign(facing) * np.abs(facing) ** flatness
    y = half_width * np.sin(azimuth)
    z = np.broadcast_to(heights[:, None], x.shape)

    eye_y, eye_z = rng.normal(0.0315, 0.002), rng.normal(0.002, 0.004)
    nose_z = eye_z - rng.normal(0.037, 0.003)
    mouth_z = nose_z - rng.normal(0.033, 0.0025)
    bridge = np.interp(
        z,
        [nose_z - 0.014, nose_z - 0.004, nose_z + 0.003, eye_z, eye_z + 0.02],
        [0, 0.9, 1, 0.2, 0],
    )
    nose_width = rng.uniform(0.012, 0.018) * np.interp(z, [nose_z, eye_z], [1, 0.6])
    relief = (
        rng.uniform(0.014, 0.028) * bridge * np.exp(-((y / nose_width) ** 2))
        + 0.006 * spot(y, z, (0.015, nose_z - 0.003), (0.007, 0.008))
        - rng.uniform(0.004, 0.013) * spot(y, z, (eye_y, eye_z), (0.021, 0.013))
        + rng.uniform(0, 0.004) * spot(y, z, (0.025, eye_z + 0.02), (0.03, 0.008))
        + rng.uniform(0, 0.007) * spot(y, z, (0.045, eye_z - 0.03), (0.02, 0.02))
        + rng.uniform(0.003, 0.009) * spot(y, z, (0, mouth_z), (0.022, 0.011))
        + rng.uniform(0, 0.007) * spot(y, z, (0, -0.1), (0.02, 0.011))
    )
    points = np.dstack([x + relief * (facing > 0), y, z])
    return Skull(points, azimuth, float(half_width.max()), eye_y, eye_z, nose_z, mouth_z)
