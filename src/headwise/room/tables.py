"""Row types of the room's tables. Lengths are in metres and angles in radians."""

import numpy as np

from headwise.room.cells import COLOUR_SIZE, CROP_PX, HOG_SIZE
from headwise.vision.describer import DESCRIPTOR_SIZE

_IDENTITY = [("id", "<u4"), ("x", "<f4"), ("y", "<f4"), ("z", "<f4")]

HEAD_STATE = np.dtype(
    [
        *_IDENTITY,
        ("pan", "<f4"),  # counter-clockwise from +x, in (−π, π]
        ("tilt", "<f4"),  # positive above the horizon
        ("pan_class", "<u4"),
        ("confidence", "<f4"),  # the chance that pan is within 22.5° of the truth
        ("pan_interval", "<f4"),  # half the width of pan's 90% interval
        ("views", "<u4"),  # cameras that see the head
    ]
)
"""A row of `head_states`, of `heads.csv` and of simulated truth."""


def head_type(cameras: int) -> np.dtype:
    """A row of `heads`. Per-view columns are flat, in the order of the rig's cameras."""
    return np.dtype(
        [
            *_IDENTITY,
            ("vx", "<f4"),
            ("vy", "<f4"),
            ("vz", "<f4"),
            ("uncertainty", "<f4"),  # the root of the position covariance's trace
            ("visibility", "<f4", (cameras,)),  # 0 for a hidden or missing view, up to 1
            ("facing", "<f4", (cameras * 3,)),  # unit vectors out of the face, in the world
            ("facing_spread", "<f4", (cameras,)),  # their expected errors
            ("descriptor", "<f4", (cameras * DESCRIPTOR_SIZE,)),
        ]
    )


def feature_type(cameras: int) -> np.dtype:
    """A row of `head_features`: that of `heads`, and each view's crop with its cells."""
    return np.dtype(
        [
            *head_type(cameras).descr,
            ("hog", "<f4", (cameras * HOG_SIZE,)),
            ("colour", "<f4", (cameras * COLOUR_SIZE,)),
            ("crop", "u1", (cameras * CROP_PX * CROP_PX * 3,)),
        ]
    )


ATTENTION = np.dtype(
    [
        ("id", "<u4"),
        ("person", "<u4"),  # the id looked at, or 0
        ("target", "<u4"),  # the named target looked at, from 1 in order of name, or 0
        ("mutual", "<u4"),  # 1 if that person looks back
        ("group", "<u4"),  # the lowest id in this person's conversation, or 0
    ]
)
"""A row of `attention`; there is one for each row of `head_states`, in the same order."""
