"""The `head_features` node: images and `heads` in, `head_features` out."""

from headwise.messages import topics
from headwise.nodes.base import Shared
from headwise.nodes.inputs import ImageSettings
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
        self._publish = self.table_output(topics.HEAD_FEATURES)
        pairing = Pairing(self, self.health("describing"), self._describe)
        self.cameras().listen(pairing.add_shot)
        self.read_heads(topics.HEADS, head_type(len(self.rig.cameras)), pairing.add_table)
        warm_up(self.rig)

    def _describe(self, frame_set: FrameSet, heads: Table) -> None:
        self._publish(self._extractor.step(frame_set, heads))
