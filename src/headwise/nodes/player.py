"""The `player` node: a recording, published as if by its cameras."""

import threading
import time
from collections.abc import Callable, Generator, Sequence
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

from rclpy.duration import Duration
from rclpy.publisher import Publisher
from rosgraph_msgs.msg import Clock
from sensor_msgs.msg import CameraInfo, CompressedImage, Image

from headwise.errors import InputError
from headwise.formats.bag_writer import optical_frame
from headwise.formats.calibration import read_cameras
from headwise.formats.grouping import FrameGrouper
from headwise.formats.images import camera_info_fields
from headwise.formats.recording import open_recording
from headwise.nodes import topics
from headwise.nodes.base import HeadwiseNode, Shared
from headwise.nodes.inputs import table_input
from headwise.nodes.messages import header, image_message, jpeg_message, time_message
from headwise.nodes.parameters import declare_settings
from headwise.records import NANOSECONDS, Frame, Table
from headwise.settings import Settings, parameter

_RECHECK_S = 0.1
_LOG_AFTER_S = 5.0
_LAST_RESULT_S = 5.0  # longer than a reader waits for the rest of a frame set


@dataclass(frozen=True)
class PlayerSettings(Settings):
    recording: str = parameter("", "A bag or a folder of videos; required", unit="path")
    calibration: str = parameter("", "The cameras' calibration; required", unit="path")
    speed: float = parameter(1.0, "Multiple of real time, unless lossless", limits=(0.01, 100.0))
    loop: bool = parameter(False, "Start again at the end; stamps then jump back")
    compressed: bool = parameter(False, "Publish JPEG instead of raw images")
    jpeg_quality: int = parameter(90, "Quality of compressed images", limits=(1, 100))
    publish_clock: bool = parameter(False, "Publish the recording's time on /clock")
    wait_for_subscribers: bool = parameter(True, "Start once images and results have takers")
    readers: tuple[str, ...] = parameter((), "Nodes to wait for on each image topic; otherwise any")
    result_topic: str = parameter(
        topics.HEAD_STATES, "The table that a lossless player waits for after each frame set"
    )
    result_timeout: float = parameter(
        30.0, "How long a lossless player waits for one result", unit="s", limits=(0.1, 3600.0)
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        for name in ("recording", "calibration"):
            if not getattr(self, name):
                raise InputError(f"{name} is not set; add -p {name}:=PATH after --ros-args")


class _Stopped(Exception):
    """The node is being destroyed."""


class PlayerNode(HeadwiseNode):
    """Plays on a thread of its own, and ends its process after the last frame."""

    def __init__(self, name: str, shared: Shared) -> None:
        super().__init__(name, shared)
        settings = self._settings = declare_settings(self, PlayerSettings)
        self._calibrated = read_cameras(Path(settings.calibration))
        self._recording = open_recording(Path(settings.recording), self._calibrated)
        self._health = self.health("playing")
        self._images: dict[str, Publisher] = {}
        self._infos: dict[str, tuple[Publisher, CameraInfo]] = {}
        for camera in self._recording.cameras:
            self._images[camera.name] = self._image_publisher(topics.camera_topic(camera.name))
            info_topic = topics.camera_topic(camera.name, "camera_info")
            self._infos[camera.name] = (
                self.create_publisher(CameraInfo, info_topic, self.queue_depth),
                CameraInfo(**camera_info_fields(camera)),
            )
        self._time = self.create_publisher(Clock, "/clock", 1) if settings.publish_clock else None

        self._news = threading.Condition()
        self._stopping = False
        self._result_ns: int | None = None
        self._awaits_results = self.lossless or bool(settings.readers)
        if self._awaits_results:
            self._results = table_input(self, settings.result_topic, None, self._on_result)
        thread = threading.Thread(target=self._run, name="player")
        thread.start()
        self.cleanup.callback(thread.join)
        self.cleanup.callback(self._stop)

    def _stop(self) -> None:
        with self._news:
            self._stopping = True
            self._news.notify()

    def _image_publisher(self, topic: str) -> Publisher:
        if self._settings.compressed:
            topic = f"{self.resolve_topic_name(topic)}/compressed"
            return self.create_publisher(CompressedImage, topic, self.queue_depth)
        return self.create_publisher(Image, topic, self.queue_depth)

    def _on_result(self, table: Table) -> None:
        with self._news:
            self._result_ns = table.stamp_ns
            self._news.notify()

    def _run(self) -> None:
        try:
            if self._settings.wait_for_subscribers:
                self._wait_for_graph()
            self.get_logger().info(f"playing {self._settings.recording}")
            last_ns = self._play()
            while self._settings.loop:
                self._play()
            if self._awaits_results:  # the graph ends with us, so let it finish
                self._wait_for_result(last_ns, _LAST_RESULT_S)
            for publisher in self._images.values():
                publisher.wait_for_all_acked(Duration(seconds=_LAST_RESULT_S))
            self.outcome.set_result(None)
        except Exception as error:
            self.outcome.set_exception(error)

    def _wait(self, is_over: Callable[[], bool], timeout_s: float) -> bool:
        with self._news:
            self._news.wait_for(lambda: self._stopping or is_over(), timeout_s)
            if self._stopping:
                raise _Stopped
            return is_over()

    def _wait_for_graph(self) -> None:
        patience_s = self._settings.result_timeout if self.lossless else _LOG_AFTER_S
        log_at = time.monotonic() + patience_s
        while not self._wait(lambda: not self._missing(), _RECHECK_S):
            self._health.fault = f"waiting for {self._missing()}"
            if time.monotonic() > log_at:
                self._health.log("waiting", self._health.fault)
        self._health.fault = ""

    def _missing(self) -> str:
        readers = self._settings.readers
        for publisher in self._images.values():
            present = self.get_subscriptions_info_by_topic(publisher.topic_name)
            absent = set(readers) - {subscriber.node_name for subscriber in present}
            if absent or publisher.get_subscription_count() < max(1, len(readers)):
                return f"{' and '.join(sorted(absent)) or 'a subscriber'} on {publisher.topic_name}"
        if self._awaits_results and not self._results.is_connected:
            return f"a publisher on {self.resolve_topic_name(self._settings.result_topic)}"
        return ""

    def _play(self) -> int:
        """Play once, and return the stamp of the last frame set."""
        due, previous_ns = time.monotonic(), None
        with closing(self._bursts()) as bursts:
            for stamp_ns, frames in bursts:
                if previous_ns is None or stamp_ns < previous_ns:
                    self._result_ns = None
                    step_s = 1 / self._recording.frame_rate
                else:
                    step_s = (stamp_ns - previous_ns) / NANOSECONDS
                previous_ns = stamp_ns
                due += 0.0 if self.lossless else step_s / self._settings.speed
                self._wait(lambda: False, due - time.monotonic())
                with self._health.step():
                    self._publish(stamp_ns, frames)
                if self.lossless and not self._wait_for_result(
                    stamp_ns, self._settings.result_timeout
                ):
                    late = f"no result for the frames at {stamp_ns / NANOSECONDS:.3f} s; going on"
                    self._health.trouble("unanswered", late)
        return previous_ns or 0

    def _bursts(self) -> Generator[tuple[int, list[Frame]], None, None]:
        """Runs of frames, each with the stamp of the last set that a reader can form after it.

        A reader may need frames beyond a set to know that the set is complete. Grouping as it
        does keeps a player in lock step from waiting for a result that cannot come yet.
        """
        grouper = FrameGrouper(camera.name for camera in self._calibrated)
        burst: list[Frame] = []
        with closing(self._recording.frames()) as frames:
            for frame in frames:
                burst.append(frame)
                if frame_sets := grouper.add(frame):
                    yield frame_sets[-1].stamp_ns, burst
                    burst = []
        if frame_sets := grouper.flush():
            yield frame_sets[-1].stamp_ns, burst

    def _publish(self, stamp_ns: int, frames: Sequence[Frame]) -> None:
        if self._time:
            self._time.publish(Clock(clock=time_message(stamp_ns)))
        for frame in frames:
            info_publisher, info = self._infos[frame.camera]
            info.header = header(frame.stamp_ns, optical_frame(frame.camera))
            info_publisher.publish(info)
            self._images[frame.camera].publish(
                jpeg_message(frame.image, info.header, self._settings.jpeg_quality)
                if self._settings.compressed
                else image_message(frame.image, info.header)
            )

    def _wait_for_result(self, stamp_ns: int, timeout_s: float) -> bool:
        return self._wait(
            lambda: self._result_ns is not None and self._result_ns >= stamp_ns, timeout_s
        )
