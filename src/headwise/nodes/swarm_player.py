"""The `swarm_player` node: a swarm's recording, published as if by its drones."""

from collections.abc import Callable
from contextlib import closing
from pathlib import Path

from geometry_msgs.msg import PoseStamped
from rclpy.duration import Duration
from sensor_msgs.msg import Imu
from std_msgs.msg import UInt64

from headwise.errors import InputError
from headwise.face.swarm_tables import Fix
from headwise.formats.face_footage import FaceFootage
from headwise.formats.fixes import read_fixes
from headwise.formats.grouping import FrameGrouper
from headwise.formats.prefetch import prefetched
from headwise.geometry.camera_names import ros_name
from headwise.messages import swarm, swarm_topics
from headwise.messages.topics import camera_topic
from headwise.nodes.base import Shared
from headwise.nodes.inputs import Input, Route
from headwise.nodes.messages import ROS
from headwise.nodes.playing import LAST_RESULT_S, Player, PlayingSettings
from headwise.records import NANOSECONDS

_FIXES_AHEAD_NS = NANOSECONDS // 2  # as far as `headwise swarm` looks
_STRAGGLERS_S = 1.0


def open_footage(playback: PlayingSettings) -> FaceFootage:
    calibration = Path(playback.calibration) if playback.calibration else None
    footage = FaceFootage(Path(playback.recording), calibration, playback.selection)
    if footage.stills:
        raise InputError(f"{playback.recording} holds stills; give a bag or videos")
    return footage


def drones_in(playback: PlayingSettings) -> list[str]:
    """The namespaces in which a recording is played."""
    return [ros_name(camera.name) for camera in open_footage(playback).cameras]


class SwarmPlayerNode(Player):
    """In lock step, `swarm_fusion` has taken everything earlier before an image goes out."""

    def __init__(self, name: str, shared: Shared) -> None:
        super().__init__(name, shared)
        self._footage = footage = open_footage(self.playback)
        if self.recorder:
            self.recorder.cameras, self.recorder.fixed = footage.cameras, footage.fixed_cameras()
        self._fixes = {
            (camera.name, kind): self.result_publisher(kind, camera_topic(camera.name, leaf))
            for camera in footage.cameras
            for leaf, kind in ((swarm_topics.IMU, Imu), (swarm_topics.POSE, PoseStamped))
        }
        self._sent = self._taken = self._images_sent = 0
        route = Route(swarm_topics.FUSION_PROGRESS, UInt64)
        self._progress = Input(self, route.topic, [route], self._on_progress, optional=True)
        self._progress.wanted = self.lossless
        self.begin(footage.cameras)

    def missing(self) -> str:
        if self.lossless and not self._progress.is_connected:
            return "swarm_fusion, with lossless set"
        if self.lossless or self.recorder:
            for publisher in self._fixes.values():
                if not publisher.get_subscription_count():
                    return f"a subscriber on {publisher.topic_name}"
        return self.unread(["face_tracker"] if self.lossless or self.recorder else [])

    def play(self) -> None:
        footage, playback = self._footage, self.playback
        # A tracker drops an image that comes twice or late, so no result would follow it.
        groupers = {camera.name: FrameGrouper([camera.name]) for camera in footage.cameras}
        with (
            closing(
                read_fixes(Path(playback.recording), footage.cameras, playback.selection)
            ) as fixes,
            prefetched(footage) as shots,
        ):
            fix = next(fixes, None)
            for camera, frame in shots:
                while fix and fix.stamp_ns <= frame.stamp_ns + _FIXES_AHEAD_NS:
                    self._send_fix(fix)
                    fix = next(fixes, None)
                self._keep_step(self._is_taken)
                self.publish(frame.stamp_ns, [frame], footage.frame_rate)
                results = len(groupers[camera.name].add(frame))
                self._sent, self._images_sent = self._sent + results, self._images_sent + results
                self._keep_step(lambda: self._is_taken() and self._is_recorded())

    def finish(self) -> None:
        if self.recorder and self.lossless:
            self.recorder.expect_last_round()
        self.hang_up()
        for publisher in self._fixes.values():  # which tells swarm_fusion that no more will come
            publisher.wait_for_all_acked(Duration(seconds=LAST_RESULT_S))
            self.destroy_publisher(publisher)
        self._keep_step(self._is_recorded)
        if not (self.recorder and self.lossless):
            self.wait(lambda: False, _STRAGGLERS_S)
        self.conclude(self._footage.frame_counts, self._footage.skipped)

    def _send_fix(self, fix: Fix) -> None:
        self._keep_step(lambda: self._sent - self._taken < self.queue_depth // 2)
        message = swarm.fix(ROS, fix)
        self._sent += 1
        self._fixes[fix.drone, type(message)].publish(message)

    def _on_progress(self, message: UInt64) -> None:
        self._taken = message.data
        self.wake()

    def _is_taken(self) -> bool:
        return self._taken >= self._sent

    def _is_recorded(self) -> bool:
        recorder = self.recorder
        return not recorder or (recorder.faces_written >= self._images_sent and recorder.is_level)

    def _keep_step(self, is_ready: Callable[[], bool]) -> None:
        if self.lossless and not self.wait(is_ready, timeout_s := self.playback.result_timeout):
            raise InputError(
                f"the nodes gave no result in {timeout_s:g} s, after {self._images_sent} image(s); "
                "see their warnings above, or raise result_timeout"
            )
