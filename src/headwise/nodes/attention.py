"""The `attention` node: `head_states` in, `attention` out."""

from headwise.messages import topics
from headwise.nodes.backlog import Backlog
from headwise.nodes.base import Shared
from headwise.nodes.room_node import RoomNode
from headwise.records import Table
from headwise.room.attention import Attention
from headwise.room.settings import AttentionSettings
from headwise.room.tables import HEAD_STATE


class AttentionNode(RoomNode):
    def __init__(self, name: str, shared: Shared) -> None:
        super().__init__(name, shared)
        self._settings = self.settings(AttentionSettings)
        self.when_rig_is_known(self._start)

    def _start(self) -> None:
        stage = Attention(self.rig, self._settings)
        publish = self.table_output(topics.ATTENTION)
        backlog = Backlog[Table](
            self, self.health("attending"), lambda states: publish(stage.step(states))
        )
        self.read_heads(topics.HEAD_STATES, HEAD_STATE, backlog.put)
