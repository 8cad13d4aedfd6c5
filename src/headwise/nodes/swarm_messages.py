"""The swarm's records as standard messages, and back."""

import math

import numpy as np
from geometry_msgs.msg import Pose, PoseArray, PoseStamped, PoseWithCovarianceStamped
from sensor_msgs.msg import BatteryState, Imu, PointCloud2, Range
from std_msgs.msg import Header

from headwise.arrays import Floats
from headwise.face.swarm_tables import DRONE_PLACE, DRONE_STATE, MAX_NAME_BYTES, Fix
from headwise.face.tables import face_directions, upright_axes
from headwise.formats.bag_writer import WORLD_FRAME, body_frame
from headwise.geometry.angles import orientation, pan_and_tilt
from headwise.nodes.messages import header, poses_message, table_from_message, table_message
from headwise.records import NANOSECONDS, Table, positions

# A PointCloud2 has neither text nor 64-bit integers.
_SENT_DRONE_STATE = np.dtype(
    [("drone", "u1", (MAX_NAME_BYTES,)), ("sec", "<i4"), ("nanosec", "<u4"), *DRONE_PLACE]
)
_LEVEL_VARIANCE, _UNKNOWN_VARIANCE = math.radians(1) ** 2, math.pi**2
_HIGHEST_M = 100.0  # beyond its sonar's 6 m, the drone goes by air pressure


def drones_message(drones: Table, frame_id: str) -> PointCloud2:
    rows, sent = drones.rows, np.zeros(len(drones.rows), _SENT_DRONE_STATE)
    names = np.array([name.encode() for name in rows["drone"]], f"S{MAX_NAME_BYTES}")
    sent["drone"] = names.view(np.uint8).reshape(-1, MAX_NAME_BYTES)
    sent["sec"], sent["nanosec"] = np.divmod(rows["stamp_ns"], NANOSECONDS)
    for name, *_ in DRONE_PLACE:
        sent[name] = rows[name]
    return table_message(Table(drones.stamp_ns, sent), frame_id)


def drones_from_message(message: PointCloud2) -> Table:
    """A `swarm_states` message as `DRONE_STATE` rows."""
    sent = table_from_message(message, _SENT_DRONE_STATE)
    rows = np.zeros(len(sent.rows), DRONE_STATE)
    rows["drone"] = [
        bytes(name).rstrip(b"\0").decode(errors="replace") for name in sent.rows["drone"]
    ]
    rows["stamp_ns"] = sent.rows["sec"].astype(np.int64) * NANOSECONDS + sent.rows["nanosec"]
    for name, *_ in DRONE_PLACE:
        rows[name] = sent.rows[name]
    return Table(sent.stamp_ns, rows)


def operator_message(operator: Table, level: Floats, frame_id: str) -> PoseWithCovarianceStamped:
    """From one `OPERATOR` row. `level` has rows pan's zero, left and up. Roll is not measured."""
    (row,) = operator.rows
    message = PoseWithCovarianceStamped(header=header(operator.stamp_ns, frame_id))
    axes = level.T @ orientation(row["pan"], row["tilt"])
    message.pose.pose = _pose(positions(operator.rows)[0], axes)
    about = level.T @ orientation(row["pan"])
    variances = [_UNKNOWN_VARIANCE, row["tilt_spread"] ** 2, row["pan_spread"] ** 2]
    covariance = np.zeros((6, 6))
    covariance[:3, :3], covariance[3:, 3:] = row["covariance"], about * variances @ about.T
    message.pose.covariance = covariance.ravel()
    return message


def face_poses_message(states: Table, frame_id: str) -> PoseArray:
    """From `FACE_STATE` rows: x points out of the face, and z as far up the picture as it can."""
    uprights = upright_axes(states.rows["camera_roll"])
    pans, tilts = pan_and_tilt(np.einsum("nij,nj->ni", uprights, face_directions(states.rows)))
    axes = [u.T @ orientation(p, t) for u, p, t in zip(uprights, pans, tilts, strict=True)]
    return poses_message(states.stamp_ns, frame_id, positions(states.rows), axes)


def fix_message(fix: Fix) -> Imu | PoseStamped:
    if fix.position is None:
        return imu_message(header(fix.stamp_ns, body_frame(fix.drone)), fix.axes)
    return PoseStamped(header=header(fix.stamp_ns, WORLD_FRAME), pose=_pose(fix.position, fix.axes))


def imu_message(stamped: Header, axes: Floats) -> Imu:
    """Orientation alone, with a yaw that has no known zero."""
    message = Imu(header=stamped, orientation=_pose(np.zeros(3), axes).orientation)
    message.orientation_covariance[::4] = _LEVEL_VARIANCE, _LEVEL_VARIANCE, _UNKNOWN_VARIANCE
    message.angular_velocity_covariance[0] = message.linear_acceleration_covariance[0] = -1
    return message


def altitude_message(stamped: Header, altitude_m: float) -> Range:
    return Range(
        header=stamped, radiation_type=Range.ULTRASOUND, max_range=_HIGHEST_M, range=altitude_m
    )


def battery_message(stamped: Header, charge: float) -> BatteryState:
    unmeasured = ("voltage", "temperature", "current", "charge", "capacity", "design_capacity")
    return BatteryState(
        header=stamped,
        percentage=charge,
        present=True,
        power_supply_status=BatteryState.POWER_SUPPLY_STATUS_DISCHARGING,
        power_supply_technology=BatteryState.POWER_SUPPLY_TECHNOLOGY_LIPO,
        **dict.fromkeys(unmeasured, math.nan),
    )


def _pose(position: Floats, axes: Floats) -> Pose:
    return poses_message(0, "", position[None], [axes]).poses[0]
