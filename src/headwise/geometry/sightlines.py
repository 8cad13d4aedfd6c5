"""The frame of one camera's view of one point."""

import math

import numpy as np

from headwise.arrays import Floats
from headwise.compiled import compiled


def view_axes(origins: Floats, points: Floats, up: Floats) -> Floats:
    """Rows right, up and towards the camera (… × 3 × 3), for an upright view of each point.

    Seen from straight above or below, no roll is more upright than another, and any is taken.
    """
    towards = origins - points
    axes = np.empty((*towards.shape[:-1], 3, 3))
    axes[..., 1, :], axes[..., 2, :] = up, towards
    _orthonormalise(axes.reshape(-1, 3, 3))
    return axes


@compiled
def _orthonormalise(frames: Floats) -> None:
    """Complete each frame in place, from its last row and the rough direction of its middle one."""
    for axes in frames:
        axes[1, 0], axes[1, 1] = axes[1, 0] + 1e-9, axes[1, 1] + 2e-9
        for row, first, second in ((0, 1, 2), (1, 2, 0)):
            for k in range(3):
                i, j = (k + 1) % 3, (k + 2) % 3
                axes[row, k] = axes[first, i] * axes[second, j] - axes[first, j] * axes[second, i]
        for axis in axes:
            length = math.sqrt(axis[0] ** 2 + axis[1] ** 2 + axis[2] ** 2)
            for k in range(3):
                axis[k] /= length
