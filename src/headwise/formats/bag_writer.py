"""Writing footage as a ROS 2 bag."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
from rosbags.interfaces import (
    Connection,
    Qos,
    QosDurability,
    QosHistory,
    QosLiveliness,
    QosReliability,
    QosTime,
)
from rosbags.rosbag2 import Writer
from rosbags.typesys import Stores, get_typestore
from scipy.spatial.transform import Rotation

from headwise.arrays import Floats
from headwise.face.swarm_tables import Fix
from headwise.formats.atomic import atomic_path
from headwise.formats.camera_names import ros_name
from headwise.formats.images import JPEG_FORMAT, camera_info_fields, encode_jpeg
from headwise.geometry.camera import Camera
from headwise.geometry.rig import Rig
from headwise.records import NANOSECONDS, Frame, FrameSet

WORLD_FRAME = "map"
_LATCHED = Qos(
    history=QosHistory.KEEP_LAST,
    depth=1,
    reliability=QosReliability.RELIABLE,
    durability=QosDurability.TRANSIENT_LOCAL,
    deadline=QosTime(0, 0),
    lifespan=QosTime(0, 0),
    liveliness=QosLiveliness.AUTOMATIC,
    liveliness_lease_duration=QosTime(0, 0),
    avoid_ros_namespace_conventions=False,
)


def optical_frame(camera_name: str) -> str:
    """The tf frame of a camera's images."""
    return f"{ros_name(camera_name)}_optical_frame"


def body_frame(drone: str) -> str:
    """The tf frame of a drone's attitude."""
    return f"{ros_name(drone)}_base_link"


class BagWriter:
    """Writes `NAME/image_raw/compressed` and `NAME/camera_info`; a rig's poses on `/tf_static`."""

    def __init__(self, bag: Writer, cameras: Rig | Sequence[Camera], jpeg_quality: int) -> None:
        self._bag, self._jpeg_quality, self._is_rig = bag, jpeg_quality, isinstance(cameras, Rig)
        listed = cameras.cameras if isinstance(cameras, Rig) else cameras
        self._cameras = {camera.name: camera for camera in listed}
        self._types = get_typestore(Stores.ROS2_HUMBLE)
        self._connections: dict[str, Connection] = {}

    def write(self, frame_set: FrameSet) -> None:
        for frame in sorted(frame_set.frames, key=lambda frame: frame.stamp_ns):
            if self._is_rig and not self._connections:
                self._record("/tf_static", frame.stamp_ns, self._poses(frame.stamp_ns), _LATCHED)
            namespace = f"/{ros_name(frame.camera)}"
            self._record(f"{namespace}/camera_info", frame.stamp_ns, self._camera_info(frame))
            self._record(f"{namespace}/image_raw/compressed", frame.stamp_ns, self._image(frame))

    def write_fix(self, fix: Fix) -> None:
        """An attitude on `NAME/imu`, or a pose on `NAME/pose`."""
        turn, namespace = self._quaternion(fix.axes), f"/{ros_name(fix.drone)}"
        if fix.position is None:
            header = self._header(fix.stamp_ns, body_frame(fix.drone))
            unknown = self._new("geometry_msgs/Vector3", 0, 0, 0), -np.eye(1, 9)[0]
            imu = self._new("sensor_msgs/Imu", header, turn, np.zeros(9), *unknown, *unknown)
            self._record(f"{namespace}/imu", fix.stamp_ns, imu)
        else:
            point = self._new("geometry_msgs/Point", *fix.position)
            fields = (
                self._header(fix.stamp_ns, WORLD_FRAME),
                self._new("geometry_msgs/Pose", point, turn),
            )
            self._record(
                f"{namespace}/pose", fix.stamp_ns, self._new("geometry_msgs/PoseStamped", *fields)
            )

    def _record(self, topic: str, stamp_ns: int, message: Any, *qos: Qos) -> None:
        kind = message.__msgtype__
        if topic not in self._connections:
            self._connections[topic] = self._bag.add_connection(
                topic, kind, typestore=self._types, offered_qos_profiles=qos
            )
        self._bag.write(
            self._connections[topic], stamp_ns, self._types.serialize_cdr(message, kind)
        )

    def _new(self, kind: str, *values: Any, **fields: Any) -> Any:
        return self._types.types[kind.replace("/", "/msg/")](*values, **fields)

    def _header(self, stamp_ns: int, frame_id: str) -> Any:
        stamp = self._new("builtin_interfaces/Time", *divmod(stamp_ns, NANOSECONDS))
        return self._new("std_msgs/Header", stamp, frame_id)

    def _quaternion(self, axes: Floats) -> Any:
        return self._new("geometry_msgs/Quaternion", *Rotation.from_matrix(axes.copy()).as_quat())

    def _image(self, frame: Frame) -> Any:
        header = self._header(frame.stamp_ns, optical_frame(frame.camera))
        data = encode_jpeg(frame.image, self._jpeg_quality)
        return self._new("sensor_msgs/CompressedImage", header, JPEG_FORMAT, data)

    def _camera_info(self, frame: Frame) -> Any:
        fields = camera_info_fields(self._cameras[frame.camera])
        return self._new(
            "sensor_msgs/CameraInfo",
            header=self._header(frame.stamp_ns, optical_frame(frame.camera)),
            binning_x=0,
            binning_y=0,
            roi=self._new("sensor_msgs/RegionOfInterest", 0, 0, 0, 0, False),
            **{name: np.array(v) if isinstance(v, list) else v for name, v in fields.items()},
        )

    def _poses(self, stamp_ns: int) -> Any:
        poses = [self._pose(camera, stamp_ns) for camera in self._cameras.values()]
        return self._new("tf2_msgs/TFMessage", poses)

    def _pose(self, camera: Camera, stamp_ns: int) -> Any:
        transform = self._new(
            "geometry_msgs/Transform",
            self._new("geometry_msgs/Vector3", *camera.position),
            self._quaternion(camera.rotation.T),
        )
        header, child = self._header(stamp_ns, WORLD_FRAME), optical_frame(camera.name)
        return self._new("geometry_msgs/TransformStamped", header, child, transform)


@contextmanager
def write_bag(
    path: Path, cameras: Rig | Sequence[Camera], jpeg_quality: int = 90
) -> Iterator[BagWriter]:
    """A new bag, which appears only if the block succeeds."""
    # Version 8 is the last that stores QoS as Humble does.
    with atomic_path(path) as draft, Writer(draft, version=8) as bag:
        yield BagWriter(bag, cameras, jpeg_quality)
