"""The swarm's results as messages."""

import math
from typing import Any

import numpy as np

from headwise.arrays import Floats
from headwise.face.swarm_tables import DRONE_PLACE, MAX_NAME_BYTES, Fix
from headwise.face.tables import face_directions, upright_axes
from headwise.geometry.angles import orientation, pan_and_tilt
from headwise.messages.builder import MessageBuilder
from headwise.messages.frames import WORLD_FRAME, body_frame
from headwise.records import NANOSECONDS, Table, positions

SENT_DRONE_STATE = np.dtype(
    [("drone", "u1", (MAX_NAME_BYTES,)), ("sec", "<i4"), ("nanosec", "<u4"), *DRONE_PLACE]
)
"""A row of `swarm_states`. A PointCloud2 has neither text nor 64-bit integers."""

_LEVEL_VARIANCE, _UNKNOWN_VARIANCE = math.radians(1) ** 2, math.pi**2


def swarm_states(build: MessageBuilder, drones: Table, frame_id: str) -> Any:
    """From `DRONE_STATE` rows."""
    rows, sent = drones.rows, np.zeros(len(drones.rows), SENT_DRONE_STATE)
    names = np.array([name.encode() for name in rows["drone"]], f"S{MAX_NAME_BYTES}")
    sent["drone"] = names.view(np.uint8).reshape(-1, MAX_NAME_BYTES)
    sent["sec"], sent["nanosec"] = np.divmod(rows["stamp_ns"], NANOSECONDS)
    for name, *_ in DRONE_PLACE:
        sent[name] = rows[name]
    return build.table(Table(drones.stamp_ns, sent), frame_id)


def operator_pose(build: MessageBuilder, operator: Table, level: Floats, frame_id: str) -> Any:
    """From one `OPERATOR` row. `level` has rows pan's zero, left and up. Roll is not measured."""
    (row,) = operator.rows
    about = level.T @ orientation(row["pan"])
    variances = [_UNKNOWN_VARIANCE, row["tilt_spread"] ** 2, row["pan_spread"] ** 2]
    covariance = np.zeros((6, 6))
    covariance[:3, :3], covariance[3:, 3:] = row["covariance"], about * variances @ about.T
    pose = build.pose(positions(operator.rows)[0], level.T @ orientation(row["pan"], row["tilt"]))
    return build.new(
        "geometry_msgs/PoseWithCovarianceStamped",
        header=build.header(operator.stamp_ns, frame_id),
        pose=build.new(
            "geometry_msgs/PoseWithCovariance", pose=pose, covariance=covariance.ravel()
        ),
    )


def face_poses(build: MessageBuilder, states: Table, frame_id: str) -> Any:
    """From `FACE_STATE` rows: x points out of the face, and z as far up the picture as it can."""
    uprights = upright_axes(states.rows["camera_roll"])
    pans, tilts = pan_and_tilt(np.einsum("nij,nj->ni", uprights, face_directions(states.rows)))
    axes = [u.T @ orientation(p, t) for u, p, t in zip(uprights, pans, tilts, strict=True)]
    return build.poses(states.stamp_ns, frame_id, positions(states.rows), axes)


def fix(build: MessageBuilder, known: Fix) -> Any:
    """A `PoseStamped`, or an `Imu` if there is no position."""
    if known.position is None:
        return imu(build, build.header(known.stamp_ns, body_frame(known.drone)), known.axes)
    return build.new(
        "geometry_msgs/PoseStamped",
        header=build.header(known.stamp_ns, WORLD_FRAME),
        pose=build.pose(known.position, known.axes),
    )


def imu(build: MessageBuilder, stamped: Any, axes: Floats) -> Any:
    """Orientation alone, with a yaw that has no known zero."""
    variances = np.diag([_LEVEL_VARIANCE, _LEVEL_VARIANCE, _UNKNOWN_VARIANCE])
    unmeasured = np.diag([-1.0, 0.0, 0.0]).ravel()
    return build.new(
        "sensor_msgs/Imu",
        header=stamped,
        orientation=build.quaternion(axes),
        orientation_covariance=variances.ravel(),
        angular_velocity_covariance=unmeasured,
        linear_acceleration_covariance=unmeasured,
    )
