"""The `head_features` node: images and `heads` in, `head_features` out, only for subscribers."""

from sensor_msgs.msg import PointCloud2

from headwise.messages import topics
from headwise.nodes.base import Shared
from headwise.nodes.inputs import LOOK_EVERY_S, ImageSettings
from headwise.nodes.pairing import Pairing
from headwise.nodes.room_node import RoomNode
from headwise.records import FrameSet, Table
from headwise.room.features import FeatureExtractor
from headwise.room.pipeline import warm_up
from headwise.room.tables import head_type


class HeadFeaturesNode(RoomNode):
    def __init__(self, name: str, shared: Shared) -> None:
        super().__init__(name, shared)
        self.settings(ImageSettings)
        self.when_rig_is_known(self._start)

    def _start(self) -> None:
        self._extractor = FeatureExtractor(self.rig)
        self._features = self.output(PointCloud2, topics.HEAD_FEATURES)
        self._pairing = Pairing(self, self.health("describing"), self._describe)
        self._feed, dtype = self.cameras(), head_type(len(self.rig.cameras))
        self._heads = self.read_heads(topics.HEADS, dtype, self._pairing.add_table)
        self._follow_audience()
        self.every(LOOK_EVERY_S, self._follow_audience)
        warm_up(self.rig)

    def _follow_audience(self) -> None:
        self._heads.wanted = self._features.is_wanted
        self._pairing.follow(self._feed, self._heads.wanted)

    def _describe(self, frame_set: FrameSet, heads: Table) -> None:
        self.publish_table(self._features, self._extractor.step(frame_set, heads))
