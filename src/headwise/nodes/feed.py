"""Cameras' topics as frame sets, subscribed to and decoded once in each process."""

import time
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any

import numpy as np

from headwise.arrays import Image
from headwise.formats.grouping import FrameGrouper
from headwise.formats.images import header_stamp_ns, image_from_message
from headwise.nodes.base import HeadwiseNode
from headwise.nodes.inputs import ImageSettings, image_input
from headwise.nodes.parameters import declare_settings
from headwise.records import Frame, FrameSet

_FLUSH_AFTER_S = 2.0  # of silence from every camera
_NO_PIXELS = np.empty((0, 0, 3), np.uint8)


@dataclass(frozen=True, eq=False)
class _Undecoded(Frame):
    """Grouping needs only stamps, so a frame that is dropped is never decoded."""

    decode: Callable[[], Image]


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
    that each camera's images name, and `supplied` the cameras that run in this process.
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
        self.supplied: set[str] = set()
        self._stamps_ns: dict[str, int] = {}
        self._last_set_ns: int | None = None
        self._heard_at = time.monotonic()
        self._inputs = {
            camera: image_input(node, topic, settings, partial(self._on_image, camera))
            for camera, topic in topics.items()
        }
        self._follow_demand()
        node.every(0.5, self._inspect)

    def listen(self, listener: Callable[[Shot], None], wanted: bool = True) -> None:
        """Start or stop calling `listener` with each shot."""
        others = [other for other in self._listeners if other != listener]
        self._listeners = [*others, listener] if wanted else others
        self._follow_demand()

    def supply(self, camera: str) -> None:
        """Take this camera's frames from `add`, and no longer from its topic."""
        self.supplied.add(camera)
        self._follow_demand()

    def add(self, camera: str, stamp_ns: int, decode: Callable[[], Image]) -> None:
        """Take one frame."""
        self._heard_at = time.monotonic()
        self._announce(self._grouper.add(_Undecoded(camera, stamp_ns, _NO_PIXELS, decode)))

    def _follow_demand(self) -> None:
        for camera, source in self._inputs.items():
            source.wanted = bool(self._listeners) and camera not in self.supplied

    def _on_image(self, camera: str, message: Any) -> None:
        stamp_ns = header_stamp_ns(message)
        is_unstamped = stamp_ns == self._stamps_ns.get(camera) == 0  # a video starts with one zero
        self._stamps_ns[camera], self.frame_ids[camera] = stamp_ns, message.header.frame_id
        if is_unstamped:
            self._inputs[camera].health.trouble(
                "unstamped", "images have no stamp, so their arrival time is used; fix the driver"
            )
            stamp_ns = self._node.get_clock().now().nanoseconds
        self.add(camera, stamp_ns, partial(image_from_message, message))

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
        if time.monotonic() - self._heard_at > _FLUSH_AFTER_S:
            self._announce(self._grouper.flush())
        offsets_s = self._grouper.clock_offsets()
        for camera, source in self._inputs.items():
            if count := self._grouper.dropped[camera] - source.health.counts["mistimed"]:
                cause = "frames come late, twice or out of order; check the camera's stamps"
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
    settings = declare_settings(node, ImageSettings)
    key = (settings, *((name, node.resolve_topic_name(topic)) for name, topic in topics.items()))
    if key not in node.shared:
        node.shared[key] = CameraFeed(node, topics, settings, check)
    return node.shared[key]
