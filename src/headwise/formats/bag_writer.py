"""Writing ROS 2 bags."""

from collections.abc import Iterable, Iterator, Sequence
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

from headwise.atomic import atomic_path
from headwise.face.swarm_tables import Fix
from headwise.formats.images import JPEG_FORMAT, camera_info_fields, encode_jpeg
from headwise.geometry.camera import Camera
from headwise.geometry.rig import Rig
from headwise.messages import swarm, swarm_topics
from headwise.messages.bag_builder import BagBuilder
from headwise.messages.frames import WORLD_FRAME, camera_transforms, optical_frame
from headwise.messages.topics import camera_topic
from headwise.records import Frame, FrameSet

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


class BagRecorder:
    """Takes messages made by `build`. Topics are relative to the root."""

    def __init__(self, bag: Writer) -> None:
        self.build, self._bag = BagBuilder(), bag
        self._connections: dict[str, Connection] = {}

    def write(self, topic: str, stamp_ns: int, message: Any, latched: bool = False) -> None:
        kind, types = message.__msgtype__, self.build.types
        if topic not in self._connections:
            self._connections[topic] = self._bag.add_connection(
                f"/{topic}", kind, typestore=types, offered_qos_profiles=[_LATCHED] * latched
            )
        self._bag.write(self._connections[topic], stamp_ns, types.serialize_cdr(message, kind))

    def write_transforms(self, stamp_ns: int, transforms: list[Any], static: bool = False) -> None:
        if transforms:
            message = self.build.new("tf2_msgs/TFMessage", transforms=transforms)
            self.write("tf_static" if static else "tf", stamp_ns, message, latched=static)

    def place_cameras(
        self, stamp_ns: int, cameras: Iterable[Camera], frame_id: str = WORLD_FRAME
    ) -> None:
        """On `/tf_static`, the first time only."""
        if "tf_static" not in self._connections:
            poses = camera_transforms(self.build, cameras, stamp_ns, frame_id)
            self.write_transforms(stamp_ns, poses, static=True)


class BagWriter:
    """Writes `NAME/image_raw/compressed` and `NAME/camera_info`; a rig's poses on `/tf_static`."""

    def __init__(
        self, bag: BagRecorder, cameras: Rig | Sequence[Camera], jpeg_quality: int
    ) -> None:
        self._bag, self._jpeg_quality = bag, jpeg_quality
        self._fixed = cameras.unlevelled().cameras if isinstance(cameras, Rig) else ()
        listed = self._fixed if isinstance(cameras, Rig) else cameras
        self._cameras = {camera.name: camera for camera in listed}

    def write(self, frame_set: FrameSet) -> None:
        for frame in sorted(frame_set.frames, key=lambda frame: frame.stamp_ns):
            self._bag.place_cameras(frame.stamp_ns, self._fixed)
            self._write_frame(frame)

    def write_fix(self, fix: Fix) -> None:
        """An attitude on `NAME/imu`, or a pose on `NAME/pose`."""
        leaf = swarm_topics.IMU if fix.position is None else swarm_topics.POSE
        message = swarm.fix(self._bag.build, fix)
        self._bag.write(camera_topic(fix.drone, leaf), fix.stamp_ns, message)

    def _write_frame(self, frame: Frame) -> None:
        build = self._bag.build
        header = build.header(frame.stamp_ns, optical_frame(frame.camera))
        lens = {
            name: np.array(value) if isinstance(value, list) else value
            for name, value in camera_info_fields(self._cameras[frame.camera]).items()
        }
        info = build.new("sensor_msgs/CameraInfo", header=header, **lens)
        self._bag.write(camera_topic(frame.camera, swarm_topics.CAMERA_INFO), frame.stamp_ns, info)
        data = encode_jpeg(frame.image, self._jpeg_quality)
        image = build.new(
            "sensor_msgs/CompressedImage", header=header, format=JPEG_FORMAT, data=data
        )
        self._bag.write(f"{camera_topic(frame.camera)}/compressed", frame.stamp_ns, image)


@contextmanager
def record_bag(path: Path) -> Iterator[BagRecorder]:
    """A new bag, which appears only if the block succeeds."""
    # Humble reads sqlite3 with no plugin, and version 8 is the last that stores QoS as it does.
    with atomic_path(path) as draft, Writer(draft, version=8) as bag:
        yield BagRecorder(bag)


@contextmanager
def write_bag(
    path: Path, cameras: Rig | Sequence[Camera], jpeg_quality: int = 90
) -> Iterator[BagWriter]:
    """A new bag of footage, which appears only if the block succeeds."""
    with record_bag(path) as bag:
        yield BagWriter(bag, cameras, jpeg_quality)
