"""All that the `frames` node does, short of calling `tf2_ros`."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from geometry_msgs.msg import PoseArray, PoseStamped, PoseWithCovarianceStamped
from sensor_msgs.msg import CameraInfo

from headwise.errors import InputError
from headwise.face.swarm_tables import OPERATOR
from headwise.formats.calibration import read_fixed_cameras
from headwise.formats.images import header_stamp_ns
from headwise.messages import frames, swarm_topics, topics
from headwise.nodes.base import HeadwiseNode, Shared
from headwise.nodes.graph import check_ros_name
from headwise.nodes.inputs import Input, Route, info_topic, table_input
from headwise.nodes.joining import Join
from headwise.nodes.messages import ROS
from headwise.nodes.rig_sources import cameras_on_graph
from headwise.records import Table
from headwise.settings import Settings, parameter

_IDS = np.dtype([("id", "<u4")])
_CAMERAS_EVERY_S = 0.5


@dataclass(frozen=True)
class FramesSettings(Settings):
    world_frame: str = parameter(frames.WORLD_FRAME, "The frame in which poses are looked up")
    operator_frame: str = parameter(frames.OPERATOR_FRAME, "The name of the operator's frame")
    room_name: str = parameter(
        frames.ROOM_SOURCE, "NAME in a room's face_NAME_ID; give each room on one network its own"
    )
    drones: tuple[str, ...] = parameter((), "The drones' namespaces; none in a room")
    pose_frames: tuple[str, ...] = parameter(
        (), "DRONE=FRAME for each drone whose pose is in tf; FRAME has x forward and z up"
    )
    pose_rate: float = parameter(
        60.0, "How often drones' poses are looked up", unit="Hz", limits=(1.0, 500.0)
    )
    camera_poses: bool = parameter(False, "Look up the frame of each room camera's camera_info")
    cameras: tuple[str, ...] = parameter((), "Those cameras' names; otherwise all")
    calibration: str = parameter("", "The file that publish_cameras reads", unit="path")
    publish_cameras: bool = parameter(
        False, "Put calibrated cameras in tf; leave it off if something else does"
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        for entry in self.pose_frames:
            drone, _, frame = entry.partition("=")
            if not frame:
                raise InputError(f"pose_frames has {entry!r}; write DRONE=FRAME")
            check_ros_name(drone)
        for drone in self.drones:
            check_ros_name(drone)
        if self.publish_cameras and not self.calibration:
            raise InputError("publish_cameras is set with no calibration; give one")


class FramesBase(HeadwiseNode, ABC):
    """Faces out to tf; cameras' and drones' poses in from it, as topics."""

    @abstractmethod
    def open_tf(self) -> None: ...

    @abstractmethod
    def broadcast(self, transforms: list[Any], static: bool = False) -> None: ...

    @abstractmethod
    def look_up(self, parent: str, child: str) -> Any:
        """The latest `TransformStamped`, or an `InputError` that says what is missing."""

    def __init__(self, name: str, shared: Shared) -> None:
        super().__init__(name, shared)
        settings = self._settings = self.settings(FramesSettings)
        self.open_tf()
        if settings.publish_cameras:
            cameras = read_fixed_cameras(Path(settings.calibration))
            self.broadcast(frames.camera_transforms(ROS, cameras, 0, settings.world_frame), True)
        for drone in settings.drones:
            tables, poses = swarm_topics.FACE_STATES, swarm_topics.FACE_POSES
            self._follow_faces(f"{drone}/{tables}", f"{drone}/{poses}", drone)
        if settings.drones:
            tables, poses = swarm_topics.OPERATOR_STATE, swarm_topics.OPERATOR_POSE
            self._join(tables, OPERATOR, Route(poses, PoseWithCovarianceStamped), self._on_operator)
        else:
            self._follow_faces(topics.HEAD_STATES, topics.HEAD_POSES, settings.room_name)
        for entry in settings.pose_frames:
            drone, _, frame = entry.partition("=")
            lookup = _PoseLookup(self, f"{drone}/{swarm_topics.POSE}", settings.world_frame, frame)
            self.every(1 / settings.pose_rate, lookup.publish)
        self._cameras: dict[str, _PoseLookup] = {}
        if settings.camera_poses:
            self._follow_cameras()
            self.every(_CAMERAS_EVERY_S, self._follow_cameras)

    def _join(
        self, table_topic: str, dtype: np.dtype, poses: Route, receive: Callable[[Table, Any], None]
    ) -> None:
        join = Join(receive)

        def on_poses(message: Any) -> None:
            join.second(header_stamp_ns(message), message)

        table_input(self, table_topic, dtype, lambda table: join.first(table.stamp_ns, table))
        Input(self, poses.topic, [poses], on_poses, optional=True)

    def _follow_faces(self, table_topic: str, pose_topic: str, source: str) -> None:
        self._join(table_topic, _IDS, Route(pose_topic, PoseArray), partial(self._on_faces, source))

    def _on_faces(self, source: str, table: Table, poses: PoseArray) -> None:
        if transforms := frames.face_transforms(ROS, poses, table.rows["id"].tolist(), source):
            self.broadcast(transforms)

    def _on_operator(self, table: Table, pose: PoseWithCovarianceStamped) -> None:
        for tilt in table.rows["tilt"][:1]:
            up, frame = frames.up_of(pose.pose.pose, tilt), self._settings.operator_frame
            self.broadcast(frames.operator_transforms(ROS, pose, up, frame))

    def _follow_cameras(self) -> None:
        for camera in self._settings.cameras or cameras_on_graph(self):
            if camera not in self._cameras:
                topic = topics.camera_topic(camera, topics.OPTICAL_POSE)
                lookup = self._cameras[camera] = _PoseLookup(
                    self, topic, self._settings.world_frame
                )
                route = Route(info_topic(self, topics.camera_topic(camera)), CameraInfo)
                lookup.info = Input(self, route.topic, [route], lookup.learn_frame)
            self._cameras[camera].publish()


class _PoseLookup:
    """One frame's pose on a topic, each time that it is new. A static one is always new."""

    def __init__(self, node: FramesBase, topic: str, world: str, frame: str = "") -> None:
        self._node, self._world, self._frame = node, world, frame
        self._publisher = node.result_publisher(PoseStamped, topic)
        self._health = node.health(topic)
        self._stamp_ns: int | None = None
        self.info: Input | None = None

    def learn_frame(self, info: CameraInfo) -> None:
        if not info.header.frame_id:
            raise InputError("camera_info has no frame_id; set the driver's to its optical frame")
        self._frame = info.header.frame_id
        if self.info:
            self.info.wanted = False

    def publish(self) -> None:
        if not self._frame:
            return
        try:
            pose = frames.transform_as_pose(
                ROS, self._node.look_up(self._world, self._frame.lstrip("/"))
            )
        except InputError as error:
            self._health.fault = (
                f"tf does not lead from {self._world} to {self._frame} ({error}); publish it, or "
                "set world_frame"
            )
            self._health.log("unplaced", self._health.fault)
            return
        self._health.fault, stamp_ns = "", header_stamp_ns(pose)
        if not stamp_ns:
            pose.header.stamp = self._node.get_clock().now().to_msg()
        elif stamp_ns == self._stamp_ns and self.info is None:
            return
        self._stamp_ns = stamp_ns
        self._health.counts["handled"] += 1
        self._publisher.publish(pose)
