"""The swarm's records. Lengths are in metres and angles in radians.

The operator's frame sits at the centre of the head and is level: x is the way that the nose
points, and z is up. A drone's place is that of its camera.
"""

from dataclasses import dataclass

import numpy as np

from headwise.arrays import Floats
from headwise.records import Table

MAX_DRONES, MAX_NAME_BYTES = 64, 64

DRONE_PLACE = [
    ("angle", "<f4"),  # the drone's bearing from the nose, counter-clockwise
    ("range", "<f4"),
    ("height", "<f4"),  # above the face
    ("covariance", "<f4", (3, 3)),  # of these three
    ("x", "<f4"),  # the same place in the operator's frame
    ("y", "<f4"),
    ("z", "<f4"),
    ("best", "u1"),  # this drone has the best view
    ("too_close", "u1"),
    ("face_id", "<u4"),  # the operator in this drone's face tables; 0 if it does not see them
    ("views", "u1"),  # how many drones' views the row rests on
]

DRONE_STATE = np.dtype([("drone", f"U{MAX_NAME_BYTES}"), ("stamp_ns", "<i8"), *DRONE_PLACE])
"""A row of `swarm_states` and of `swarm.csv`, with the stamp of that drone's own picture."""

OPERATOR = np.dtype(
    [
        ("x", "<f4"),  # the centre of the head, in the frame of the drones' poses
        ("y", "<f4"),
        ("z", "<f4"),
        ("covariance", "<f4", (3, 3)),
        ("pan", "<f4"),  # about that frame's "up"
        ("tilt", "<f4"),
        ("pan_spread", "<f4"),  # standard deviations
        ("tilt_spread", "<f4"),
        ("views", "u1"),
    ]
)
"""The fused head."""


@dataclass(frozen=True, eq=False)
class SwarmState:
    """One step's results."""

    drones: Table  # a `DRONE_STATE` row for each new picture that could be placed
    operator: Table  # one `OPERATOR` row, if a drone of known pose sees the face
    best: str  # the drone with the best view, which may have no new picture; "" if none


@dataclass(frozen=True, eq=False)
class Fix:
    """What a drone's sensors, or motion capture, say of its body at one moment.

    `axes` has columns forward, left and up. With a `position`, both are in the world that all
    drones share. Without one, only roll and pitch mean anything.
    """

    drone: str
    stamp_ns: int
    axes: Floats
    position: Floats | None = None


def spreads(rows: np.ndarray) -> Floats:
    """Standard deviations of angle, range and height (N × 3)."""
    return np.sqrt(np.diagonal(rows["covariance"], axis1=-2, axis2=-1))
