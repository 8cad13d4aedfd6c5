"""The `pan_classifier` node: `heads` or `head_features` in, `head_states` and `head_poses` out."""

from concurrent.futures import Future
from pathlib import Path

from geometry_msgs.msg import PoseArray

from headwise.messages import topics
from headwise.messages.room import head_poses
from headwise.nodes.backlog import Backlog
from headwise.nodes.base import Shared
from headwise.nodes.inputs import LOOK_EVERY_S
from headwise.nodes.messages import ROS
from headwise.nodes.model_job import start_training
from headwise.nodes.room_node import ModelSettings, RoomNode
from headwise.records import Table
from headwise.room.classifier import PanClassifier
from headwise.room.model_cache import kept_model
from headwise.room.pan_model import PanModel
from headwise.room.settings import PanSettings
from headwise.room.tables import feature_type, head_type


class PanClassifierNode(RoomNode):
    def __init__(self, name: str, shared: Shared) -> None:
        super().__init__(name, shared)
        self._settings = self.settings(PanSettings)
        path = self.settings(ModelSettings).model
        self._given = PanModel.load(Path(path)) if path else None
        self._health = self.health("classifying")
        self._training: Future[PanModel] | None = None
        self.when_rig_is_known(self._find_model)

    def _find_model(self) -> None:
        if model := self._given or kept_model(self.rig):
            self._start(model)
        else:
            self._training = start_training(self.rig, self._note_progress, self.cleanup)
            self.every(LOOK_EVERY_S, self._follow_training)

    def _note_progress(self, line: str) -> None:
        self._health.fault = f"training a pan model for this rig, once; {line}"
        self.get_logger().info(self._health.fault, throttle_duration_sec=5.0)

    def _follow_training(self) -> None:
        if self._training and self._training.done():
            model, self._training, self._health.fault = self._training.result(), None, ""
            self._start(model)

    def _start(self, model: PanModel) -> None:
        model.check_rig(self.rig)
        self._classifier = PanClassifier(model, self._settings)
        self._publish = self.table_output(topics.HEAD_STATES)
        self._poses = self.output(PoseArray, topics.HEAD_POSES)
        backlog = Backlog(self, self._health, self._classify)
        cameras = len(self.rig.cameras)
        # A player in lock step waits for our results alone, so they must pace head_features too.
        if model.features == "descriptor" and not self.lossless:
            self.read_heads(topics.HEADS, head_type(cameras), backlog.put, topics.HEAD_FEATURES)
        else:
            self.read_heads(topics.HEAD_FEATURES, feature_type(cameras), backlog.put)

    def _classify(self, features: Table) -> None:
        states, level = self._classifier.step(features), self.rig.level
        if self._poses.is_wanted:
            axes = None if level.is_identity else level.axes
            self._poses.publish(head_poses(ROS, level.table_out(states), self.world_frame, axes))
        self._publish(states)
