"""What the room's nodes have in common: a rig, its cameras, and tables in its frame."""

from collections.abc import Callable
from contextlib import nullcontext
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np
from rclpy.qos import DurabilityPolicy, QoSProfile
from sensor_msgs.msg import PointCloud2
from std_msgs.msg import String

from headwise.errors import InputError
from headwise.formats.calibration import read_rig, rig_from_text, rig_text
from headwise.geometry.level import UP_HELP
from headwise.geometry.rig import Rig
from headwise.messages import topics
from headwise.messages.frames import WORLD_FRAME
from headwise.nodes.base import STARTING, HeadwiseNode, Shared
from headwise.nodes.feed import CameraFeed, shared_feed
from headwise.nodes.inputs import Input, Route, table_input
from headwise.nodes.messages import table_message
from headwise.nodes.relay import Output
from headwise.records import Frame, Table, positions
from headwise.room.levelling import level_rig, needs_people
from headwise.settings import Settings, parameter


@dataclass(frozen=True)
class RoomSettings(Settings):
    calibration: str = parameter(
        "", "The rig's calibration; otherwise head_tracker reads it from topics", unit="path"
    )
    up: str = parameter("auto", UP_HELP)
    world_frame: str = parameter(WORLD_FRAME, "The name of the calibration's frame, in headers")
    rig_from_topic: bool = parameter(False, "Wait for a player's rig, whatever else is given")


@dataclass(frozen=True)
class ModelSettings(Settings):
    model: str = parameter("", "A pan model; otherwise one is trained for the rig", unit="path")


def announce_rig(node: HeadwiseNode, rig: Rig) -> None:
    """Tell it to the nodes that wait for it, and log which way is up."""
    latched = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)
    node.create_publisher(String, topics.RIG, latched).publish(String(data=rig_text(rig)))
    if line := rig.level.describe():
        node.get_logger().info(line)


class RoomNode(HeadwiseNode):
    """`rig` and the tables in a node are z-up. On topics, tables are in the calibration's frame.

    A node has no `rig` until `when_rig_is_known` calls back.
    """

    rig: Rig

    def __init__(self, name: str, shared: Shared) -> None:
        super().__init__(name, shared)
        self.room = self.settings(RoomSettings)
        self.world_frame = self.room.world_frame
        self._sizes: dict[str, tuple[int, int]] = {}
        self._rig_text = ""

    def when_rig_is_known(self, start: Callable[[], None]) -> None:
        """Call back once: now if the calibration file settles the rig, or else when it comes."""

        def adopt(rig: Rig) -> None:
            self.rig = rig
            try:
                with self.shared.get(STARTING, nullcontext)():
                    start()
            except InputError as error:  # an input would count it as a bad message, and go on
                self.outcome.set_exception(error)

        room = self.room
        rig = (
            read_rig(Path(room.calibration))
            if room.calibration and not room.rig_from_topic
            else None
        )
        if rig and not needs_people(rig, room.up):
            self.rig = level_rig(rig, up=room.up)
            start()
        else:
            self.find_rig(rig, adopt)

    def find_rig(self, unlevelled: Rig | None, found: Callable[[Rig], None]) -> None:
        """Wait for the node that decides it."""

        def receive(message: String) -> None:
            if not self._rig_text:
                rig, self._rig_text = rig_from_text(message.data), message.data
                found(rig)
            elif message.data != self._rig_text:
                raise InputError("the rig has changed, but this node keeps the first; restart it")

        why = "head_tracker sends it once it has the calibration and knows which way is up"
        # A process's nodes start in their order, so that the first always owns the cameras' feed.
        receivers = self.shared.setdefault(self.resolve_topic_name(topics.RIG), [])
        receivers.append(receive)

        def tell_all(message: String) -> None:
            for receiver in receivers:
                receiver(message)

        if len(receivers) == 1:
            routes = [Route(topics.RIG, String)]
            source = Input(self, topics.RIG, routes, tell_all, latched=True, needed_once=why)
            source.health.component = "rig topic"  # `rig` is the tracker's watch over it

    def cameras(self) -> CameraFeed:
        images = {name: topics.camera_topic(name) for name in self.rig.names}
        return shared_feed(self, images, self._check_size)

    def read_heads(
        self, topic: str, dtype: np.dtype, receive: Callable[[Table], None], *others: str
    ) -> Input:
        """Subscribe to a table with a row for each head."""

        def check_and_receive(table: Table) -> None:
            if not np.isfinite(positions(table.rows)).all():
                raise InputError("a head's position is not finite; check the table's publisher")
            receive(self.rig.level.table_in(table))

        return table_input(self, topic, dtype, check_and_receive, *others)

    def table_output(self, topic: str) -> Callable[[Table], None]:
        return partial(self.publish_table, self.output(PointCloud2, topic))

    def publish_table(self, output: Output, table: Table) -> None:
        if output.is_wanted:
            output.publish(table_message(self.rig.level.table_out(table), self.world_frame))

    def _check_size(self, frame: Frame) -> None:
        """Stages fit a camera to its frames. One that cannot fit must not spoil a whole set."""
        (height, width), camera = frame.image.shape[:2], self.rig[frame.camera]
        if (width, height) != self._sizes.get(camera.name, (camera.width, camera.height)):
            camera.for_stream(width, height)
            self._sizes[camera.name] = width, height
            if camera.is_sized:
                self.get_logger().info(
                    f"{camera.name} was calibrated at {camera.width} × {camera.height} and sends "
                    f"{width} × {height}; its intrinsics are fitted to that"
                )
