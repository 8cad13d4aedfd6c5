"""Cameras' topics as frame sets, subscribed to and decoded once in each process."""

import time
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from functools import cache, cached_property, partial
from typing import Any

import numpy as np
from sensor_msgs.msg import Image as ImageMessage

from headwise.arrays import Image
from headwise.formats.grouping import FrameGrouper
from headwise.formats.images import header_stamp_ns, image_from_message
from headwise.nodes.base import HeadwiseNode
from headwise.nodes.inputs import LOOK_EVERY_S, ImageSettings, image_input
from headwise.nodes.messages import header, image_message
from headwise.nodes.relay import Output
from headwise.records import Frame, FrameSet

_FLUSH_AFTER_S = 2.0  # of silence from every camera
_NO_PIXELS = np.empty((0, 0, 3), np.uint8)


@dataclass(frozen=True, eq=False)
class _Undecoded(Frame):
    """Grouping needs only stamps, so a frame that is dropped is never decoded."""

    decode: Callable[[], Image]


@dataclass(frozen=True)
class _Supplied:
    """What stands in for an image message within a process."""

    stamp_ns: int
    frame_id: str
    decode: Callable[[], Image]


class ImageOutput:
    """A camera's topic. The feeds of its own process get each picture with no message or copy."""

    def __init__(self, node: HeadwiseNode, topic: str) -> None:
        publisher = node.create_publisher(ImageMessage, topic, node.queue_depth)
        self._output = Output(publisher, node.relay)

    def publish(self, stamp_ns: int, frame_id: str, decode: Callable[[], Image]) -> None:
        """`decode` runs at most once, and not at all for a picture that nobody uses."""
        decode = cache(decode)
        self._output.publish(
            _Supplied(stamp_ns, frame_id, decode),
            lambda: image_message(decode(), header(stamp_ns, frame_id)),
        )


class Shot:
    """A frame set that is decoded when a node first asks for it."""

    def __init__(self, undecoded: FrameSet, decode: Callable[[Any], Frame | None]) -> None:
        self.stamp_ns = undecoded.stamp_ns
        self._frames, self._decode = undecoded.frames, decode

    @cached_property
    def frame_set(self) -> FrameSet:
        """Without its bad frames. The images are shared between nodes, so leave them unchanged."""
        return FrameSet(self.stamp_ns, tuple(filter(None, map(self._decode, self._frames))))


class CameraFeed:
    """Groups the images of `topics`, given by camera name. It subscribes while a node listens.

    `check` raises `InputError` for a frame that must be left out. `frame_ids` holds the tf frame
    that each camera's images name.
    """

    def __init__(
        self,
        node: HeadwiseNode,
        topics: Mapping[str, str],
        settings: ImageSettings,
        check: Callable[[Frame], None],
    ) -> None:
        self._node, self._check = node, check
        self._listeners: list[Callable[[Shot], None]] = []
        self._grouper = FrameGrouper(topics)
        self.frame_ids: dict[str, str] = {}
        self._stamps_ns: dict[str, int] = {}
        self._last_set_ns: int | None = None
        self._heard_at = time.monotonic()
        self._inputs = {
            camera: image_input(node, topic, settings, partial(self._on_image, camera))
            for camera, topic in topics.items()
        }
        self._follow_demand()
        node.every(LOOK_EVERY_S, self._inspect)

    def listen(self, listener: Callable[[Shot], None], wanted: bool = True) -> None:
        """Start or stop calling `listener` with each shot."""
        others = [other for other in self._listeners if other != listener]
        self._listeners = [*others, listener] if wanted else others
        self._follow_demand()

    def _follow_demand(self) -> None:
        for source in self._inputs.values():
            source.wanted = bool(self._listeners)

    def _on_image(self, camera: str, message: Any) -> None:
        if not isinstance(message, _Supplied):
            decode = partial(image_from_message, message)
            message = _Supplied(self._stamp_of(camera, message), message.header.frame_id, decode)
        self.frame_ids[camera], self._heard_at = message.frame_id, time.monotonic()
        frame = _Undecoded(camera, message.stamp_ns, _NO_PIXELS, message.decode)
        self._announce(self._grouper.add(frame))

    def _stamp_of(self, camera: str, message: Any) -> int:
        stamp_ns, source = header_stamp_ns(message), self._inputs[camera]
        is_unstamped = stamp_ns == self._stamps_ns.get(camera) == 0  # a video starts with one zero
        self._stamps_ns[camera] = stamp_ns
        if not is_unstamped:
            return stamp_ns
        source.health.trouble(
            "unstamped", "images have no stamp, so their arrival time is used; fix the driver"
        )
        now_ns = self._node.get_clock().now().nanoseconds or time.time_ns()  # 0 until /clock comes
        return max(now_ns - source.waited_ns, 0)

    def _announce(self, frame_sets: Iterable[FrameSet]) -> None:
        for frame_set in frame_sets:
            if self._last_set_ns is not None and frame_set.stamp_ns < self._last_set_ns:
                self._node.get_logger().info("time jumped back; starting afresh")
            self._last_set_ns = frame_set.stamp_ns
            shot = Shot(frame_set, self._decode)
            for listener in self._listeners:
                listener(shot)

    def _decode(self, undecoded: _Undecoded) -> Frame | None:
        with self._inputs[undecoded.camera].health.surviving():
            frame = Frame(undecoded.camera, undecoded.stamp_ns, undecoded.decode())
            self._check(frame)
            return frame
        return None

    def _inspect(self) -> None:
        # A player in lock step may be slow, but it never falls silent without leaving.
        if time.monotonic() - self._heard_at > _FLUSH_AFTER_S and not (
            self._node.lossless and any(source.has_publisher for source in self._inputs.values())
        ):
            self._announce(self._grouper.flush())
        offsets_s = self._grouper.clock_offsets()
        for camera, source in self._inputs.items():
            if count := self._grouper.dropped[camera] - source.health.counts["mistimed"]:
                cause = "frames come late, twice or out of order; check their stamps, and the load"
                if camera in offsets_s:
                    cause = (
                        f"left out, as its clock is {offsets_s[camera]:+.1f} s off the others'; "
                        "synchronise the clocks"
                    )
                source.health.trouble("mistimed", cause, count)


def shared_feed(
    node: HeadwiseNode, topics: Mapping[str, str], check: Callable[[Frame], None]
) -> CameraFeed:
    """The process's feed of these cameras. The first node to ask reports on it."""
    settings = node.settings(ImageSettings)
    key = (settings, *((name, node.resolve_topic_name(topic)) for name, topic in topics.items()))
    if key not in node.shared:
        node.shared[key] = CameraFeed(node, topics, settings, check)
    return node.shared[key]
