"""The names of tf frames, and the transforms of faces that REP-155 asks for."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from headwise.arrays import Floats
from headwise.geometry.camera import Camera
from headwise.geometry.camera_names import ros_name
from headwise.geometry.quaternions import axes_of
from headwise.geometry.upright import OPTICAL_AXES
from headwise.messages.builder import MessageBuilder

WORLD_FRAME, OPERATOR_FRAME = "map", "operator"
ROOM_SOURCE = "head"
SELLION_AHEAD_M = 0.09  # of the head's centre, with which it is level


def optical_frame(camera_name: str) -> str:
    """The tf frame of a camera's images."""
    return f"{ros_name(camera_name)}_optical_frame"


def body_frame(drone: str) -> str:
    """The tf frame of a drone's attitude."""
    return f"{ros_name(drone)}_base_link"


def face_transforms(
    build: MessageBuilder, poses: Any, ids: Iterable[int], source: str = ROOM_SOURCE
) -> list[Any]:
    """`face_SOURCE_ID` and `gaze_SOURCE_ID` for each head of `head_poses` or `face_poses`.

    Every camera counts its faces from 1, so `source` is then that camera's name.
    """
    return [
        transform
        for number, pose in zip(ids, poses.poses, strict=True)
        for transform in _face(build, poses.header, f"{ros_name(source)}_{number}", pose)
    ]


def operator_transforms(
    build: MessageBuilder, operator_pose: Any, up: Floats, frame: str = OPERATOR_FRAME
) -> list[Any]:
    """The level frame of `swarm_states`, and the fused face, from an `operator_pose` message."""
    stamped, pose = operator_pose.header, operator_pose.pose.pose
    centre, axes = _placed(pose)
    left = axes[:, 1]  # which is level, as roll is not measured
    level = np.column_stack([np.cross(left, up), left, up])
    return [build.transform(stamped, frame, centre, level), *_face(build, stamped, frame, pose)]


def up_of(pose: Any, tilt: float) -> Floats:
    """The vertical, from the pose of a head that is tilted that far and not rolled."""
    return _placed(pose)[1] @ [np.sin(tilt), 0.0, np.cos(tilt)]


def camera_transforms(
    build: MessageBuilder, cameras: Iterable[Camera], stamp_ns: int, frame_id: str = WORLD_FRAME
) -> list[Any]:
    """Where calibrated cameras' optical frames are."""
    stamped = build.header(stamp_ns, frame_id)
    return [
        build.transform(stamped, optical_frame(camera.name), camera.position, camera.rotation.T)
        for camera in cameras
    ]


def transform_as_pose(build: MessageBuilder, transform: Any) -> Any:
    """A `TransformStamped` as the `PoseStamped` of its child frame."""
    shift, turn = transform.transform.translation, transform.transform.rotation
    position = build.point(np.array([shift.x, shift.y, shift.z]))
    pose = build.new("geometry_msgs/Pose", position=position, orientation=turn)
    return build.new("geometry_msgs/PoseStamped", header=transform.header, pose=pose)


def _face(build: MessageBuilder, stamped: Any, name: str, pose: Any) -> list[Any]:
    centre, axes = _placed(pose)
    face = build.transform(stamped, f"face_{name}", centre + SELLION_AHEAD_M * axes[:, 0], axes)
    in_face = build.new("std_msgs/Header", stamp=stamped.stamp, frame_id=f"face_{name}")
    return [face, build.transform(in_face, f"gaze_{name}", np.zeros(3), OPTICAL_AXES)]


def _placed(pose: Any) -> tuple[Floats, Floats]:
    point, turn = pose.position, pose.orientation
    return np.array([point.x, point.y, point.z]), axes_of([turn.x, turn.y, turn.z, turn.w])
