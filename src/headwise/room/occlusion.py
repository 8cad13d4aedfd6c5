"""Who hides whom: each person is a ball on an upright trunk."""

import math

import numpy as np

from headwise.arrays import Bools, Floats
from headwise.compiled import compiled

_HEAD_RADIUS_M, _TRUNK_RADIUS_M = 0.095, 0.17
_SHOULDERS_M, _FEET_M = -0.19, -1.6  # from the head's centre
_LEANING_RADIUS_M, _CHIN_M = 0.38, -0.12  # where the trunk of somebody who leans may be
_OWN_SPACE_M = 0.2  # nearer to the point than this, a person is beside it, not before it


@compiled
def hidden(origin: Floats, points: Floats, owners: np.ndarray, heads: Floats) -> Bools:
    """Whether anybody but `heads[owners[n]]` stands between `origin` and point n."""
    result = np.zeros(len(points), np.bool_)
    for n in range(len(points)):
        x, y, z = points[n, 0] - origin[0], points[n, 1] - origin[1], points[n, 2] - origin[2]
        length = math.sqrt(x * x + y * y + z * z)
        last = 1 - _OWN_SPACE_M / length
        for k in range(len(heads)):
            if k == owners[n]:
                continue
            a, b, c = heads[k, 0] - origin[0], heads[k, 1] - origin[1], heads[k, 2] - origin[2]
            t = (a * x + b * y + c * z) / length**2
            miss = (t * x - a) ** 2 + (t * y - b) ** 2 + (t * z - c) ** 2
            if 0 < t < last and miss < _HEAD_RADIUS_M**2:
                result[n] = True
            t = (a * x + b * y) / (x * x + y * y)
            miss = (t * x - a) ** 2 + (t * y - b) ** 2
            if 0 < t < last and miss < _TRUNK_RADIUS_M**2 and _FEET_M < t * z - c < _SHOULDERS_M:
                result[n] = True
    return result


def inside_body(point: Floats, heads: Floats) -> bool:
    """Whether a head at `point` would overlap the trunk below any of `heads`."""
    x, y, z = (point - heads).T
    is_near = np.hypot(x, y) < _TRUNK_RADIUS_M + _HEAD_RADIUS_M
    return bool(np.any(is_near & (z > _FEET_M) & (z < _SHOULDERS_M)))


def against_body(origin: Floats, point: Floats, heads: Floats) -> bool:
    """Whether, seen from `origin`, the point covers the trunk below any of `heads`.

    A printed shirt or a bare chest can pass for a face, of any size and so at any distance.
    """
    reach, offsets = point - origin, heads - origin
    shares = offsets[:, :2] @ reach[:2] / (reach[:2] @ reach[:2])
    x, y, z = (shares[:, None] * reach - offsets).T
    return bool(np.any((np.hypot(x, y) < _LEANING_RADIUS_M) & (z > _FEET_M) & (z < _CHIN_M)))
