"""Where a drone is, relative to the operator's face."""

import numpy as np
from numpy.typing import ArrayLike

from headwise.arrays import Floats
from headwise.face.swarm_heads import Head
from headwise.face.swarm_tables import DRONE_STATE
from headwise.face.swarm_views import DroneView
from headwise.geometry.angles import orientation, wrap

_SHARP_UP_TO_M, _COST_PER_M = 3.0, np.radians(10)
_OVERHEAD_M = 1e-3  # straight above the head, a bearing means nothing


def drone_row(view: DroneView, head: Head, pan: float, pan_spread: float) -> np.ndarray:
    """One `DRONE_STATE` row, less its flags. The head is in the frame of the view's vantage."""
    to_operator = orientation(pan).T
    x, y, z = offset = to_operator @ (view.vantage.position - head.position)
    level, distance = np.maximum([np.hypot(x, y), np.linalg.norm(offset)], _OVERHEAD_M)
    # Rows: how angle, range and height change with the offset.
    slopes = (
        np.array([(-y / level**2, x / level**2, 0), offset / distance, (0, 0, 1)]) @ to_operator
    )
    offset_covariance = head.covariance + np.eye(3) * view.vantage.position_spread**2
    face_ids = dict(sighting.key for sighting in head.sightings)

    row = np.zeros((), DRONE_STATE)
    row["drone"], row["stamp_ns"] = view.drone, view.stamp_ns
    row["angle"], row["range"], row["height"] = np.arctan2(y, x), distance, z
    row["covariance"] = slopes @ offset_covariance @ slopes.T + np.diag([pan_spread**2, 0, 0])
    row["x"], row["y"], row["z"] = offset
    row["face_id"], row["views"] = face_ids.get(view.drone, 0), len(face_ids)
    return row


def view_cost(angle: ArrayLike, distance: ArrayLike) -> Floats:
    """The best view is the most frontal. Each metre beyond 3 m counts as 10° more."""
    return np.abs(wrap(angle)) + _COST_PER_M * np.maximum(np.subtract(distance, _SHARP_UP_TO_M), 0)
