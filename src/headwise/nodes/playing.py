"""What both players have in common: cameras' topics, pacing, and a thread to play on."""

import math
import threading
import time
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from rclpy.duration import Duration
from rclpy.publisher import Publisher
from rosgraph_msgs.msg import Clock
from sensor_msgs.msg import CameraInfo, CompressedImage, Image

from headwise.errors import InputError
from headwise.formats.images import camera_info_fields
from headwise.formats.sources import Selection
from headwise.geometry.camera import Camera
from headwise.messages import topics
from headwise.messages.frames import optical_frame
from headwise.nodes.base import HeadwiseNode, Shared
from headwise.nodes.messages import header, image_message, jpeg_message, time_message
from headwise.records import NANOSECONDS, Frame
from headwise.settings import Settings, parameter

RECORDER = "recorder"  # its key in what a process shares
_RECHECK_S = 0.1
_LOG_AFTER_S = 5.0
LAST_RESULT_S = 5.0  # longer than a reader waits for the rest of a frame set
_LONGEST_S = 1e9


@dataclass(frozen=True)
class PlayingSettings(Settings):
    recording: str = parameter("", "A bag or a folder of videos; required", unit="path")
    calibration: str = parameter("", "A calibration; otherwise the bag's own", unit="path")
    topics: tuple[str, ...] = parameter((), "CAMERA=TOPIC for each camera, if a bag is ambiguous")
    start: float = parameter(0.0, "Skip this much of it", unit="s", limits=(0, _LONGEST_S))
    end: float = parameter(
        0.0, "Stop this long after its beginning, unless 0", unit="s", limits=(0, _LONGEST_S)
    )
    speed: float = parameter(1.0, "Multiple of real time, unless lossless", limits=(0.01, 100.0))
    loop: bool = parameter(False, "Start again at the end; stamps then jump back")
    compressed: bool = parameter(False, "Publish JPEG instead of raw images")
    jpeg_quality: int = parameter(90, "Quality of compressed images", limits=(1, 100))
    publish_clock: bool = parameter(False, "Publish the recording's time on /clock")
    wait_for_subscribers: bool = parameter(True, "Start once images and results have takers")
    result_timeout: float = parameter(
        120.0, "How long a lossless player waits for one result", unit="s", limits=(0.1, 3600.0)
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        if not self.recording:
            raise InputError("recording is not set; add -p recording:=PATH after --ros-args")

    @property
    def selection(self) -> Selection:
        topics = dict(choice.partition("=")[::2] for choice in self.topics)
        return Selection(self.start, self.end or math.inf, topics)


class _Stopped(Exception):
    """The node is being destroyed."""


class Player(HeadwiseNode, ABC):
    """Plays on a thread of its own, and ends its process after the last frame.

    A recorder that came before it in this process sets its pace, and ends the process for it.
    """

    def __init__(self, name: str, shared: Shared) -> None:
        super().__init__(name, shared)
        self.playback = self.settings(PlayingSettings)
        self.recorder: Any = shared.get(RECORDER)
        if self.recorder:
            self.recorder.has_player, self.recorder.on_progress = True, self.wake
        self.playing = self.health("playing")
        self.images: dict[str, Publisher] = {}
        self._infos: dict[str, tuple[Publisher, CameraInfo]] = {}
        self._time = None
        if self.playback.publish_clock:
            self._time = self.create_publisher(Clock, "/clock", 1)
        self._news = threading.Condition()
        self._stopping = False
        self._due, self._paced_ns = 0.0, -math.inf

    @abstractmethod
    def play(self) -> None:
        """Go through the recording once."""

    @abstractmethod
    def finish(self) -> None:
        """Wait for the last results. The graph ends with us."""

    @abstractmethod
    def missing(self) -> str:
        """What the graph still lacks, if anything."""

    def begin(self, cameras: Iterable[Camera]) -> None:
        """Offer the cameras' topics, and start playing."""
        for camera in cameras:
            self.images[camera.name] = self._image_publisher(topics.camera_topic(camera.name))
            info_topic = topics.camera_topic(camera.name, "camera_info")
            self._infos[camera.name] = (
                self.result_publisher(CameraInfo, info_topic),
                CameraInfo(**camera_info_fields(camera)),
            )
        thread = threading.Thread(target=self._run, name="player")
        thread.start()
        self.cleanup.callback(thread.join)
        self.cleanup.callback(self._stop)

    def wake(self) -> None:
        """Have `wait` look at its condition again."""
        with self._news:
            self._news.notify()

    def wait(self, is_over: Callable[[], bool], timeout_s: float) -> bool:
        with self._news:
            self._news.wait_for(lambda: self._stopping or is_over(), timeout_s)
            if self._stopping:
                raise _Stopped
            return is_over()

    def unread(self, readers: Sequence[str]) -> str:
        """An image topic that one of these nodes, or any node at all, has yet to subscribe to."""
        for publisher in self.images.values():
            present = self.get_subscriptions_info_by_topic(publisher.topic_name)
            absent = set(readers) - {subscriber.node_name for subscriber in present}
            if absent or publisher.get_subscription_count() < max(1, len(readers)):
                return f"{' and '.join(sorted(absent)) or 'a subscriber'} on {publisher.topic_name}"
        return ""

    def publish(self, stamp_ns: int, frames: Sequence[Frame], frame_rate: float) -> None:
        """Send frames when the recording's time reaches `stamp_ns`; if lossless, at once."""
        step_s = (stamp_ns - self._paced_ns) / NANOSECONDS
        if not -1.0 < step_s < math.inf:  # the start, or a jump back
            step_s, self._due, self._paced_ns = 1 / frame_rate, time.monotonic(), stamp_ns
        self._paced_ns = max(self._paced_ns, stamp_ns)  # free-running cameras interleave
        self._due += 0.0 if self.lossless else max(step_s, 0.0) / self.playback.speed
        self.wait(lambda: False, self._due - time.monotonic())
        with self.playing.step():
            if self._time:
                self._time.publish(Clock(clock=time_message(int(self._paced_ns))))
            for frame in frames:
                self._publish_frame(frame)

    def hang_up(self) -> None:
        """With no publisher left, readers stop waiting for the rest of the last frame set."""
        for publisher in self.images.values():
            publisher.wait_for_all_acked(Duration(seconds=LAST_RESULT_S))
            self.destroy_publisher(publisher)
        self.images.clear()

    def conclude(self, frames: Mapping[str, int], skipped: Mapping[str, int]) -> None:
        """End the process. These are the numbers of frames read and unreadable, by camera."""
        if self.recorder:
            self.recorder.conclude(frames, skipped)
        else:
            self.outcome.set_result(None)

    def _publish_frame(self, frame: Frame) -> None:
        if self.recorder:
            self.recorder.frames[frame.camera] += 1
        info_publisher, info = self._infos[frame.camera]
        info.header = header(frame.stamp_ns, optical_frame(frame.camera))
        info_publisher.publish(info)
        self.images[frame.camera].publish(
            jpeg_message(frame.image, info.header, self.playback.jpeg_quality)
            if self.playback.compressed
            else image_message(frame.image, info.header)
        )

    def _image_publisher(self, topic: str) -> Publisher:
        if self.playback.compressed:
            topic = f"{self.resolve_topic_name(topic)}/compressed"
            return self.create_publisher(CompressedImage, topic, self.queue_depth)
        return self.create_publisher(Image, topic, self.queue_depth)

    def _stop(self) -> None:
        self._stopping = True
        self.wake()

    def _run(self) -> None:
        try:
            if self.playback.wait_for_subscribers:
                self._wait_for_graph()
            self.get_logger().info(f"playing {self.playback.recording}")
            self.play()
            while self.playback.loop:
                self._paced_ns = -math.inf
                self.play()
            self.finish()
        except Exception as error:
            self.outcome.set_exception(error)

    def _wait_for_graph(self) -> None:
        patience_s = self.playback.result_timeout if self.lossless else _LOG_AFTER_S
        log_at = time.monotonic() + patience_s
        while missing := self.missing() or (self.recorder and self.recorder.missing()):
            self.wait(lambda: False, _RECHECK_S)
            self.playing.fault = f"waiting for {missing}"
            if time.monotonic() > log_at:
                self.playing.log("waiting", self.playing.fault)
        self.playing.fault = ""
