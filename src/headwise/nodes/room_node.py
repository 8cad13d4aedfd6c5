"""What the room's nodes have in common: a rig, its cameras, and tables in its frame."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from sensor_msgs.msg import PointCloud2

from headwise.errors import InputError
from headwise.formats.bag_writer import WORLD_FRAME
from headwise.formats.calibration import read_rig
from headwise.nodes.base import HeadwiseNode, Shared
from headwise.nodes.feed import CameraFeed, shared_feed
from headwise.nodes.inputs import table_input
from headwise.nodes.messages import table_message
from headwise.nodes.parameters import declare_settings
from headwise.nodes.topics import camera_topic
from headwise.records import Frame, Table, positions
from headwise.settings import Settings, parameter


@dataclass(frozen=True)
class RoomSettings(Settings):
    calibration: str = parameter("", "The rig's calibration; required", unit="path")
    world_frame: str = parameter(WORLD_FRAME, "The name of the calibration's frame, in headers")

    def __post_init__(self) -> None:
        super().__post_init__()
        if not self.calibration:
            raise InputError("calibration is not set; add -p calibration:=PATH after --ros-args")


class RoomNode(HeadwiseNode):
    def __init__(self, name: str, shared: Shared) -> None:
        super().__init__(name, shared)
        settings = declare_settings(self, RoomSettings)
        self.rig = read_rig(Path(settings.calibration))
        self.world_frame = settings.world_frame
        self._sizes = {camera.name: (camera.width, camera.height) for camera in self.rig.cameras}

    def cameras(self) -> CameraFeed:
        topics = {name: camera_topic(name) for name in self.rig.names}
        return shared_feed(self, topics, self._check_size)

    def read_heads(self, topic: str, dtype: np.dtype, receive: Callable[[Table], None]) -> None:
        """Subscribe to a table with a row for each head."""

        def check_and_receive(table: Table) -> None:
            if not np.isfinite(positions(table.rows)).all():
                raise InputError("a head's position is not finite; check the table's publisher")
            receive(table)

        table_input(self, topic, dtype, check_and_receive)

    def table_output(self, topic: str) -> Callable[[Table], None]:
        publisher = self.result_publisher(PointCloud2, topic)
        return lambda table: publisher.publish(table_message(table, self.world_frame))

    def _check_size(self, frame: Frame) -> None:
        """Stages fit a camera to its frames. One that cannot fit must not spoil a whole set."""
        height, width = frame.image.shape[:2]
        if (width, height) != self._sizes[frame.camera]:
            camera = self.rig[frame.camera]
            camera.for_stream(width, height)
            self._sizes[frame.camera] = width, height
            self.get_logger().info(
                f"{camera.name} was calibrated at {camera.width} × {camera.height} and sends "
                f"{width} × {height}; its intrinsics are fitted to that"
            )
