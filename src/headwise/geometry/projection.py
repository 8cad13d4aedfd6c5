"""Compiled projection through a lens, on cameras packed into flat arrays.

`Camera.packed` holds, in order: the world-to-camera rotation (9) and translation (3);
fx, fy, cx, cy; k1, k2, p1, p2, k3, k4, k5, k6 (k1 to k4 for a fisheye); then the fields below.
"""

import math

import numpy as np

from headwise.arrays import Floats
from headwise.compiled import compiled

FOCAL, FISHEYE, MAX_RADIUS_SQUARED = 12, 24, 25
NEAREST_DEPTH_M = 0.02


@compiled
def project_point(camera: Floats, x: float, y: float, z: float) -> tuple[float, float, float]:
    """Pixel column, row and depth of a world point. The pixel is NaN where no ray reaches it."""
    depth = camera[6] * x + camera[7] * y + camera[8] * z + camera[11]
    a = (camera[0] * x + camera[1] * y + camera[2] * z + camera[9]) / depth
    b = (camera[3] * x + camera[4] * y + camera[5] * z + camera[10]) / depth
    r2 = a * a + b * b
    if depth < NEAREST_DEPTH_M or r2 > camera[MAX_RADIUS_SQUARED]:
        return math.nan, math.nan, depth
    if camera[FISHEYE]:
        radius = math.sqrt(r2) + 1e-12
        theta = math.atan(radius)
        t2 = theta * theta
        series = 1 + t2 * (camera[16] + t2 * (camera[17] + t2 * (camera[18] + t2 * camera[19])))
        bent_a, bent_b = a * theta * series / radius, b * theta * series / radius
    else:
        radial = (1 + r2 * (camera[16] + r2 * (camera[17] + r2 * camera[20]))) / (
            1 + r2 * (camera[21] + r2 * (camera[22] + r2 * camera[23]))
        )
        bent_a = a * radial + 2 * camera[18] * a * b + camera[19] * (r2 + 2 * a * a)
        bent_b = b * radial + camera[18] * (r2 + 2 * b * b) + 2 * camera[19] * a * b
    return camera[12] * bent_a + camera[14], camera[13] * bent_b + camera[15], depth


@compiled
def project_points(camera: Floats, points: Floats) -> Floats:
    """`project_point` for each row of an N × 3 array."""
    projected = np.empty((len(points), 3))
    for i in range(len(points)):
        column, row, depth = project_point(camera, points[i, 0], points[i, 1], points[i, 2])
        projected[i, 0], projected[i, 1], projected[i, 2] = column, row, depth
    return projected
