"""The `camera_streams` node: USB and network cameras in, images out."""

import time
from dataclasses import dataclass
from pathlib import Path

from sensor_msgs.msg import CameraInfo

from headwise.errors import InputError
from headwise.formats.calibration import read_cameras
from headwise.formats.camera_stream import CameraStream, StreamPicture
from headwise.formats.images import camera_info_fields
from headwise.formats.stream_file import StreamSource, read_streams
from headwise.geometry.camera import Camera
from headwise.geometry.camera_names import find_camera
from headwise.messages.frames import optical_frame
from headwise.messages.swarm_topics import CAMERA_INFO
from headwise.messages.topics import camera_topic
from headwise.nodes.base import HeadwiseNode, Shared
from headwise.nodes.feed import ImageOutput
from headwise.nodes.inputs import LOG_AFTER_S, LOOK_EVERY_S, SILENT_AFTER_S
from headwise.nodes.messages import header
from headwise.settings import Settings, parameter


@dataclass(frozen=True)
class StreamSettings(Settings):
    streams: str = parameter("", "A file whose `streams` lists the cameras; required", unit="path")
    calibration: str = parameter("", "The cameras' lenses, for camera_info", unit="path")

    def __post_init__(self) -> None:
        super().__post_init__()
        if not self.streams:
            raise InputError("streams is not set; add -p streams:=FILE after --ros-args")


class CameraStreamsNode(HeadwiseNode):
    """The other nodes of its process get each picture without a message or a copy."""

    def __init__(self, name: str, shared: Shared) -> None:
        super().__init__(name, shared)
        settings = self.settings(StreamSettings)
        sources = read_streams(Path(settings.streams))
        lenses = read_cameras(Path(settings.calibration)) if settings.calibration else ()
        self._cameras: list[_LiveCamera] = []
        self.arrival = self.create_guard_condition(lambda: self.relay.call(self._on_arrival))
        for camera, source in sources.items():
            lens = find_camera(camera, lenses)
            if lenses and not lens:
                known = ", ".join(lens.name for lens in lenses)
                self.get_logger().warning(f"{camera} has no calibration, unlike {known}")
            self._cameras.append(_LiveCamera(self, lens.name if lens else camera, source, lens))

    def _on_arrival(self) -> None:
        for camera in self._cameras:
            camera.publish_newest()


class _LiveCamera:
    def __init__(
        self, node: CameraStreamsNode, name: str, source: StreamSource, lens: Camera | None
    ) -> None:
        self._frame_id, self._lens = optical_frame(name), lens
        self._health = node.health(f"{name} stream")
        self._images = ImageOutput(node, camera_topic(name))
        if lens:
            topic = camera_topic(name, CAMERA_INFO)
            self._infos = node.create_publisher(CameraInfo, topic, node.queue_depth)
        self._heard_at, self._decoded = time.monotonic(), 0
        self._unused_at_first: int | None = None  # while the graph started, or a keyframe was due
        self._stream = node.cleanup.enter_context(CameraStream(source, node.arrival.trigger))
        node.every(LOOK_EVERY_S, self._inspect)

    def publish_newest(self) -> None:
        if picture := self._stream.take():
            if self._unused_at_first is None:
                self._unused_at_first = self._unused()
            with self._health.step():
                self._images.publish(picture.arrival_ns, self._frame_id, picture.to_bgr)
                self._describe(picture)

    def _describe(self, picture: StreamPicture) -> None:
        size = picture.frame.width, picture.frame.height
        self._health.values["size"] = "{} × {}".format(*size)
        if self._lens and self._infos.get_subscription_count():
            fields = camera_info_fields(self._lens.for_stream(*size))
            self._infos.publish(
                CameraInfo(header=header(picture.arrival_ns, self._frame_id), **fields)
            )

    def _unused(self) -> int:
        """Less one picture, which may be waiting for its turn."""
        stream = self._stream
        return stream.skipped + stream.decoded - self._health.counts["handled"] - 1

    def _inspect(self) -> None:
        stream, health = self._stream, self._health
        health.values["reconnections"] = max(stream.connections - 1, 0)
        dropped = 0 if self._unused_at_first is None else self._unused() - self._unused_at_first
        if (count := dropped - health.counts["dropped"]) > 0:
            health.trouble("dropped", "pictures were skipped for newer ones or a keyframe", count)
        if count := stream.undecodable - health.counts["undecodable"]:
            health.trouble("undecodable", "pictures are damaged; check the cable or network", count)
        if stream.decoded != self._decoded:
            self._heard_at, self._decoded = time.monotonic(), stream.decoded
        silence_s = time.monotonic() - self._heard_at
        health.fault = ""
        if silence_s > SILENT_AFTER_S or not stream.decoded:
            cause = stream.failure or "nothing that can be decoded arrives"
            health.fault = f"no pictures ({cause}); trying on, so check the camera and its source"
        if silence_s > LOG_AFTER_S:
            health.log("silence", health.fault)
