"""The `face_tracker` node: any camera's images in, `face_scores` out."""

from collections import deque
from dataclasses import replace

from sensor_msgs.msg import PointCloud2

from headwise.face.pipeline import warm_up
from headwise.face.settings import FaceTrackerSettings
from headwise.face.tracker import FaceTracker
from headwise.geometry.camera import Camera
from headwise.messages import swarm_topics
from headwise.nodes.backlog import Backlog
from headwise.nodes.base import Shared
from headwise.nodes.camera_node import CameraNode
from headwise.nodes.feed import Shot
from headwise.nodes.inputs import LOOK_EVERY_S
from headwise.nodes.lens_input import LensInput
from headwise.nodes.messages import table_message
from headwise.records import Frame


class FaceTrackerNode(CameraNode):
    def __init__(self, name: str, shared: Shared) -> None:
        super().__init__(name, shared)
        settings = self.settings(FaceTrackerSettings)
        self._settings = replace(settings, camera_roll=self.roll_deg or settings.camera_roll)
        self._lenses = LensInput(self)
        self._tracking: tuple[Camera, FaceTracker] | None = None
        self._scores = self.output(PointCloud2, swarm_topics.FACE_SCORES)
        self._health = self.health("tracking")
        self.feed.listen(Backlog(self, self._health, self._track).put)
        # Frames may overtake their first camera_info.
        self._waiting: deque[Frame] = deque(maxlen=self.queue_depth if self.lossless else 1)
        if self.lossless:
            self.every(LOOK_EVERY_S, self._catch_up)
        warm_up()

    def _track(self, shot: Shot) -> None:
        self._waiting.extend(shot.frame_set.frames)
        self._track_waiting()

    def _catch_up(self) -> None:
        with self._health.surviving():
            self._track_waiting()

    def _track_waiting(self) -> None:
        while self._waiting and (lens := self._lenses.lens_for(self._waiting[0])):
            if self._tracking is None or self._tracking[0] is not lens:
                self._tracking = lens, FaceTracker(lens, self._settings)
            scores = self._tracking[1].step(self._waiting.popleft())
            self._scores.publish(table_message(scores, self.frame_id))
            self._health.values["faces"] = len(scores.rows)
