"""Where a rig's cameras point."""

from collections.abc import Sequence

import numpy as np

from headwise.arrays import Floats
from headwise.geometry.camera import Camera
from headwise.geometry.triangulation import triangulate

NEAREST_M, _FARTHEST_M, _USUAL_M = 0.5, 30.0, 4.0
_WIDEST_MISS, _LEAST_FAN = np.radians([25.0, 60.0])


def aim_point(cameras: Sequence[Camera]) -> Floats:
    """Where the optical axes meet, or a few metres along them if they are parallel or diverge."""
    positions, axes = _axes(cameras)
    point = triangulate(positions, axes)
    if NEAREST_M < np.median(np.sum((point - positions) * axes, axis=1)) < _FARTHEST_M:
        return point
    return np.mean(positions + _USUAL_M * axes, axis=0)


def aims_meet(cameras: Sequence[Camera]) -> bool:
    """Whether all cameras face one spot, and from clearly different sides."""
    positions, axes = _axes(cameras)
    reach = triangulate(positions, axes) - positions
    is_ahead = np.sum(reach * axes, axis=1) > np.cos(_WIDEST_MISS) * np.linalg.norm(reach, axis=1)
    return bool(is_ahead.all() and np.min(axes @ axes.T) < np.cos(_LEAST_FAN))


def _axes(cameras: Sequence[Camera]) -> tuple[Floats, Floats]:
    return np.stack([c.position for c in cameras]), np.stack([c.rotation[2] for c in cameras])
