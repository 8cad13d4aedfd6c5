"""The `player` node: a room's recording, published as if by its cameras."""

from collections.abc import Generator
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

from headwise.errors import InputError
from headwise.formats.calibration import read_cameras
from headwise.formats.grouping import FrameGrouper
from headwise.formats.prefetch import prefetched
from headwise.formats.recording import Recording, open_recording
from headwise.formats.room_footage import open_room
from headwise.geometry.level import UP_HELP
from headwise.messages import topics
from headwise.nodes.base import Shared
from headwise.nodes.inputs import table_input
from headwise.nodes.playing import LAST_RESULT_S, Player
from headwise.nodes.room_node import ModelSettings, announce_rig
from headwise.records import NANOSECONDS, Frame, Table
from headwise.room.levelling import level_rig
from headwise.room.pan_model import PanModel
from headwise.settings import Settings, parameter


@dataclass(frozen=True)
class RoomPlayerSettings(Settings):
    readers: tuple[str, ...] = parameter((), "Nodes to wait for on each image topic; otherwise any")
    result_topic: str = parameter(
        topics.HEAD_STATES, "The table that a lossless player waits for after each frame set"
    )
    publish_rig: bool = parameter(False, "Settle the rig as `headwise room` does, and publish it")
    up: str = parameter("auto", UP_HELP)
    world_frame: str = parameter("", "The frame of a bag's tf to work in; otherwise its root")


class PlayerNode(Player):
    def __init__(self, name: str, shared: Shared) -> None:
        super().__init__(name, shared)
        self._own = own = self.settings(RoomPlayerSettings)
        self._model = self.settings(ModelSettings).model
        self._recording = self._open()
        self._result_ns: int | None = None
        self._last_ns, self._sets = 0, 0
        self._results = None
        if (self.lossless or own.readers) and not self.recorder:
            self._results = table_input(self, own.result_topic, None, self._on_result)
        self.begin(self._recording.cameras)

    def missing(self) -> str:
        if self._results and not self._results.is_connected:
            return f"a publisher on {self.resolve_topic_name(self._own.result_topic)}"
        return self.unread(self._own.readers)

    def play(self) -> None:
        timeout_s = self.playback.result_timeout
        with prefetched(self._bursts()) as bursts:
            for stamp_ns, frames, is_complete in bursts:
                self._last_ns = stamp_ns
                self.publish(stamp_ns, frames, self._recording.frame_rate)
                if self.lossless and is_complete and not self._wait_for_result(timeout_s):
                    late = f"no result for the frames at {stamp_ns / NANOSECONDS:.3f} s; going on"
                    self.playing.trouble("unanswered", late)

    def finish(self) -> None:
        self.hang_up()
        if self._results or self.recorder:
            timeout_s = self.playback.result_timeout if self.lossless else LAST_RESULT_S
            self._wait_for_result(timeout_s)
        if self.recorder and self.lossless and (steps := self.recorder.run.steps) != self._sets:
            raise InputError(
                f"the nodes answered {steps} of {self._sets} frame sets; see their warnings above"
            )
        self.conclude(self._recording.frame_counts, self._recording.skipped)

    def _open(self) -> Recording:
        playback = self.playback
        path = Path(playback.recording)
        calibration = Path(playback.calibration) if playback.calibration else None
        if calibration and not self._own.publish_rig:
            return open_recording(path, read_cameras(calibration), playback.selection)
        recording, rig = open_room(path, calibration, playback.selection, self._own.world_frame)
        if self._own.publish_rig:
            model = PanModel.load(Path(self._model)) if self._model else None
            with closing(iter(recording)) as first_sets:
                announce_rig(self, level_rig(rig, first_sets, self._own.up, model))
        return recording

    @property
    def _answered_ns(self) -> int | None:
        return self.recorder.stamp_ns if self.recorder else self._result_ns

    def _on_result(self, table: Table) -> None:
        self._result_ns = table.stamp_ns
        self.wake()

    def _wait_for_result(self, timeout_s: float) -> bool:
        return self.wait(lambda: self._answered_ns == self._last_ns, timeout_s)

    def _bursts(self) -> Generator[tuple[int, list[Frame], bool], None, None]:
        """Runs of frames, with the stamp of the last set in each, and whether a reader can tell.

        A reader may need frames beyond a set to know that the set is complete. Grouping as it
        does keeps a player in lock step from waiting for a result that cannot come yet.
        """
        grouper = FrameGrouper(camera.name for camera in self._recording.cameras)
        burst: list[Frame] = []
        with closing(self._recording.frames()) as frames:
            for frame in frames:
                burst.append(frame)
                if frame_sets := grouper.add(frame):
                    self._sets += len(frame_sets)
                    yield frame_sets[-1].stamp_ns, burst, True
                    burst = []
        if frame_sets := grouper.flush():
            self._sets += len(frame_sets)
            yield frame_sets[-1].stamp_ns, burst, False
