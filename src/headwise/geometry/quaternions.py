"""Unit quaternions in ROS's order, x, y, z, w. scipy's would cost every node 40 MB."""

import math
from collections.abc import Sequence

import numpy as np

from headwise.arrays import Floats


def quaternion_of(axes: Floats) -> tuple[float, ...]:
    """The quaternion of a rotation matrix, with w ≥ 0."""
    (xx, xy, xz), (yx, yy, yz), (zx, zy, zz) = axes.tolist()
    # The rows of 4 q qᵀ. That with the largest diagonal term is the best conditioned.
    products = (
        (1 + xx - yy - zz, xy + yx, xz + zx, zy - yz),
        (xy + yx, 1 - xx + yy - zz, yz + zy, xz - zx),
        (xz + zx, yz + zy, 1 - xx - yy + zz, yx - xy),
        (zy - yz, xz - zx, yx - xy, 1 + xx + yy + zz),
    )
    row = products[max(range(4), key=lambda index: products[index][index])]
    length = math.copysign(math.hypot(*row), row[3])
    return tuple(value / length for value in row)


def axes_of(quaternion: Sequence[float]) -> Floats:
    """The rotation matrix of a quaternion of any length but zero."""
    x, y, z, w = np.divide(quaternion, math.hypot(*quaternion)).tolist()
    cross = np.array([[0.0, -z, y], [z, 0.0, -x], [-y, x, 0.0]])
    return np.eye(3) + 2 * (w * cross + cross @ cross)
