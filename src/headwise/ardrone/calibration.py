"""A typical front camera, for drones that have not been calibrated.

The numbers are one unit's, measured at 640 × 360 by AutonomyLab's ardrone_autonomy.
"""

import numpy as np

from headwise.arrays import Floats

FRONT_DISTORTION = (-0.5266, 0.2744, 0.0211, -0.0064, 0.0)
"""k1, k2, p1, p2, k3 of the `plumb_bob` model; they hold at every picture size."""


def front_camera_matrix(width: int, height: int) -> Floats:
    """The 3 × 3 intrinsic matrix for a stream of this size."""
    matrix = np.array([[569.9, 0.0, 331.4], [0.0, 568.0, 135.9], [0.0, 0.0, 1.0]])
    return np.diag([width / 640, height / 360, 1.0]) @ matrix
