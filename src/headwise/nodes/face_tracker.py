"""The `face_tracker` node: any camera's images in, `face_scores` out."""

from dataclasses import replace

from sensor_msgs.msg import PointCloud2

from headwise.face.pipeline import warm_up
from headwise.face.settings import FaceTrackerSettings
from headwise.face.tracker import FaceTracker
from headwise.geometry.camera import Camera
from headwise.nodes import swarm_topics
from headwise.nodes.backlog import Backlog
from headwise.nodes.base import Shared
from headwise.nodes.camera_node import CameraNode
from headwise.nodes.feed import Shot
from headwise.nodes.lens_input import LensInput
from headwise.nodes.messages import table_message
from headwise.nodes.parameters import declare_settings


class FaceTrackerNode(CameraNode):
    def __init__(self, name: str, shared: Shared) -> None:
        super().__init__(name, shared)
        settings = declare_settings(self, FaceTrackerSettings)
        self._settings = replace(settings, camera_roll=self.roll_deg or settings.camera_roll)
        self._lenses = LensInput(self)
        self._tracking: tuple[Camera, FaceTracker] | None = None
        self._scores = self.result_publisher(PointCloud2, swarm_topics.FACE_SCORES)
        self._health = self.health("tracking")
        queued = self.camera_name not in self.feed.supplied
        self.feed.listen(Backlog(self, self._health, self._track, queued).put)
        warm_up()

    def _track(self, shot: Shot) -> None:
        for frame in shot.frame_set.frames:
            if lens := self._lenses.lens_for(frame):
                if self._tracking is None or self._tracking[0] is not lens:
                    self._tracking = lens, FaceTracker(lens, self._settings)
                scores = self._tracking[1].step(frame)
                self._scores.publish(table_message(scores, self.frame_id))
                self._health.values["faces"] = len(scores.rows)
