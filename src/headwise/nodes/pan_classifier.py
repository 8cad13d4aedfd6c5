"""The `pan_classifier` node: `head_features` in, `head_states` and `head_poses` out."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
from geometry_msgs.msg import PoseArray

from headwise.geometry.angles import orientation
from headwise.nodes import topics
from headwise.nodes.backlog import Backlog
from headwise.nodes.base import Shared
from headwise.nodes.messages import poses_message
from headwise.nodes.parameters import declare_settings
from headwise.nodes.room_node import RoomNode
from headwise.records import Table, positions
from headwise.room.classifier import PanClassifier
from headwise.room.pan_model import PanModel
from headwise.room.settings import PanSettings
from headwise.room.tables import feature_type
from headwise.settings import Settings, parameter


@dataclass(frozen=True)
class ModelSettings(Settings):
    model: str = parameter("", "A pan model; otherwise one is trained for the rig", unit="path")


class PanClassifierNode(RoomNode):
    def __init__(self, name: str, shared: Shared) -> None:
        super().__init__(name, shared)
        settings = declare_settings(self, PanSettings)
        model = self._load(declare_settings(self, ModelSettings).model)
        model.check_rig(self.rig)
        self._classifier = PanClassifier(model, settings)
        self._publish = self.table_output(topics.HEAD_STATES)
        self._poses = self.result_publisher(PoseArray, topics.HEAD_POSES)
        backlog = Backlog(self, self.health("classifying"), self._classify)
        self.read_heads(topics.HEAD_FEATURES, feature_type(len(self.rig.cameras)), backlog.put)

    def _load(self, path: str) -> PanModel:
        if path:
            return PanModel.load(Path(path))
        from headwise.training.pan import cached_model  # it brings the whole simulator with it

        def log(what: str, done: float) -> None:
            self.get_logger().info(f"{what}: {done:.0%}", throttle_duration_sec=5.0)

        return cached_model(self.rig, log)

    def _classify(self, features: Table) -> None:
        states = self._classifier.step(features)
        axes = [orientation(row["pan"], np.nan_to_num(row["tilt"])) for row in states.rows]
        self._poses.publish(
            poses_message(states.stamp_ns, self.world_frame, positions(states.rows), axes)
        )
        self._publish(states)
