"""Row types of the room's tables. Lengths are in metres and angles in radians."""

import numpy as np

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
