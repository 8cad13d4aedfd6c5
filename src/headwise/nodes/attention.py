"""The `attention` node: `head_states` in, `attention` out."""

from headwise.nodes import topics
from headwise.nodes.backlog import Backlog
from headwise.nodes.base import Shared
from headwise.nodes.parameters import declare_settings
from headwise.nodes.room_node import RoomNode
from headwise.records import Table
from headwise.room.attention import Attention
from headwise.room.settings import AttentionSettings
from headwise.room.tables import HEAD_STATE


class AttentionNode(RoomNode):
    def __init__(self, name: str, shared: Shared) -> None:
        super().__init__(name, shared)
        stage = Attention(self.rig, declare_settings(self, AttentionSettings))
        publish = self.table_output(topics.ATTENTION)
        backlog = Backlog[Table](
            self, self.health("attending"), lambda states: publish(stage.step(states))
        )
        self.read_heads(topics.HEAD_STATES, HEAD_STATE, backlog.put)
