"""The `head_tracker` node: images in, `heads` out. It also settles the rig for the other nodes."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from headwise.geometry.rig import Rig
from headwise.messages import topics
from headwise.nodes.backlog import Backlog
from headwise.nodes.base import Shared
from headwise.nodes.feed import Shot
from headwise.nodes.inputs import ImageSettings
from headwise.nodes.live_levelling import LiveLevelling
from headwise.nodes.rig_sources import RigFromTopics
from headwise.nodes.rig_watch import RigWatch
from headwise.nodes.room_node import ModelSettings, RoomNode, announce_rig
from headwise.room.levelling import level_rig, needs_people
from headwise.room.pan_model import PanModel
from headwise.room.pipeline import warm_up
from headwise.room.settings import TrackerSettings
from headwise.room.tracker import HeadTracker
from headwise.settings import Settings, parameter


@dataclass(frozen=True)
class CameraChoice(Settings):
    cameras: tuple[str, ...] = parameter(
        (), "With no calibration, the cameras to use; otherwise all that publish camera_info"
    )


class HeadTrackerNode(RoomNode):
    def __init__(self, name: str, shared: Shared) -> None:
        super().__init__(name, shared)
        for kind in (TrackerSettings, ImageSettings, CameraChoice):
            self.settings(kind)
        model = self.settings(ModelSettings).model
        self._model = PanModel.load(Path(model)) if model else None
        self.when_rig_is_known(self._start)

    def find_rig(self, unlevelled: Rig | None, found: Callable[[Rig], None]) -> None:
        if self.room.rig_from_topic:
            super().find_rig(unlevelled, found)
        elif unlevelled:
            self._level(found, unlevelled)
        else:
            names = self.settings(CameraChoice).cameras
            RigFromTopics(self, names, self.world_frame, partial(self._level, found))

    def _level(self, found: Callable[[Rig], None], rig: Rig) -> None:
        level = partial(level_rig, rig, up=self.room.up, model=self._model)
        if needs_people(rig, self.room.up) and not self._model:
            self.rig = rig  # its cameras' names and sizes are already right
            LiveLevelling(self, self.cameras(), level, found)
        else:
            found(level())

    def _start(self) -> None:
        if not self.room.rig_from_topic:
            announce_rig(self, self.rig)
        retouches = self._model.retouches if self._model else None
        self._tracker = HeadTracker(self.rig, self.settings(TrackerSettings), retouches)
        self._publish = self.table_output(topics.HEADS)
        self._health = self.health("tracking")
        self._watch = RigWatch(self, self.rig)
        self.cameras().listen(Backlog(self, self._health, self._track).put)
        warm_up(self.rig)

    def _track(self, shot: Shot) -> None:
        heads = self._tracker.step(shot.frame_set)
        self._publish(heads)
        self._watch.observe(shot.frame_set, heads, self._tracker.distrusted)
        self._health.values["heads"] = len(heads.rows)
