"""The frame of one camera's view of one point."""

import numpy as np

from headwise.arrays import Floats


def view_axes(origins: Floats, points: Floats, up: Floats) -> Floats:
    """Rows right, up and towards the camera (… × 3 × 3), for an upright view of each point.

    Seen from straight above or below, no roll is more upright than another, and any is taken.
    """
    towards = origins - points
    towards = towards / np.linalg.norm(towards, axis=-1, keepdims=True)
    leaning = up + 1e-6 * np.roll(up, 1, axis=-1)
    upward = leaning - np.sum(leaning * towards, axis=-1, keepdims=True) * towards
    upward /= np.linalg.norm(upward, axis=-1, keepdims=True)
    return np.stack([np.cross(upward, towards), upward, towards], axis=-2)
