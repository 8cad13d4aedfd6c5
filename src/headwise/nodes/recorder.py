"""The `recorder` node: the room's results in, the files of `headwise room` out."""

from collections.abc import Sequence

from headwise.formats.room_results import ROOM_FILES, write_room_results
from headwise.messages import topics
from headwise.nodes.base import Shared
from headwise.nodes.inputs import table_input
from headwise.nodes.joining import Join
from headwise.nodes.parameters import RemoteSettings
from headwise.nodes.recording import Recorder
from headwise.nodes.room_node import RoomNode
from headwise.records import Table
from headwise.room.settings import AttentionSettings, PanSettings, TrackerSettings
from headwise.room.tables import ATTENTION, HEAD_STATE
from headwise.settings import Settings

_STAGES = {
    "head_tracker": TrackerSettings,
    "pan_classifier": PanSettings,
    "attention": AttentionSettings,
}


class RecorderNode(RoomNode, Recorder):
    def __init__(self, name: str, shared: Shared) -> None:
        super().__init__(name, shared)
        self.open_folder(ROOM_FILES, self.room.calibration)
        self.stages += [RemoteSettings(self, node, kind) for node, kind in _STAGES.items()]
        self._health = self.health("recording")
        self.stamp_ns: int | None = None  # of the latest frame set
        self.when_rig_is_known(self._start)

    def stage_settings(self) -> Sequence[Settings]:
        return [stage.answer for stage in self.stages if stage.answer]

    def _start(self) -> None:
        self._results = self.writers.enter_context(
            write_room_results(self.drafts, self.rig, self.recording.write_bag, self.world_frame)
        )
        self.run, join = self._results.run, Join(self._write)
        self.inputs += [
            table_input(self, topics.HEAD_STATES, HEAD_STATE, lambda t: join.first(t.stamp_ns, t)),
            table_input(self, topics.ATTENTION, ATTENTION, lambda t: join.second(t.stamp_ns, t)),
        ]

    def _write(self, states: Table, attention: Table) -> None:
        if not self.is_closed:
            with self._health.step():
                self._results.write_heads(states)
                self._results.write_attention(attention)
            self.stamp_ns = states.stamp_ns
            self.on_progress()
