"""The `head_tracker` node: images in, `heads` out."""

from headwise.nodes import topics
from headwise.nodes.backlog import Backlog
from headwise.nodes.base import Shared
from headwise.nodes.feed import Shot
from headwise.nodes.parameters import declare_settings
from headwise.nodes.room_node import RoomNode
from headwise.room.pipeline import warm_up
from headwise.room.settings import TrackerSettings
from headwise.room.tracker import HeadTracker


class HeadTrackerNode(RoomNode):
    def __init__(self, name: str, shared: Shared) -> None:
        super().__init__(name, shared)
        self._tracker = HeadTracker(self.rig, declare_settings(self, TrackerSettings))
        self._publish = self.table_output(topics.HEADS)
        self._health = self.health("tracking")
        self.cameras().listen(Backlog(self, self._health, self._track).put)
        warm_up(self.rig)

    def _track(self, shot: Shot) -> None:
        heads = self._tracker.step(shot.frame_set)
        self._publish(heads)
        self._health.values["heads"] = len(heads.rows)
