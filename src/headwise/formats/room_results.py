"""The files of a room's results, written alike by `headwise room` and by a replay."""

from collections import deque
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from headwise.formats.attention_files import ATTENTION_FILE, GROUPS_FILE, write_attention
from headwise.formats.bag_writer import BagRecorder, record_bag
from headwise.formats.calibration import write_rig
from headwise.formats.results import RESULT_BAG
from headwise.formats.run_file import RIG_FILES, RUN_FILES, RunLog
from headwise.formats.tables import HEAD_COLUMNS, write_tables
from headwise.geometry.rig import Rig
from headwise.messages import topics
from headwise.messages.frames import WORLD_FRAME, face_transforms
from headwise.messages.markers import MarkerSheet
from headwise.messages.room import head_poses
from headwise.records import Table

HEADS_FILE = "heads.csv"
ROOM_FILES = (HEADS_FILE, ATTENTION_FILE, GROUPS_FILE, RIG_FILES["room"], RUN_FILES["room"])


class RoomResults:
    """Takes the tables of the topics, so in the calibration's frame, each kind in its order.

    `run.write` then adds the run file.
    """

    def __init__(
        self, stack: ExitStack, folder: Path, rig: Rig, bag: bool, world_frame: str
    ) -> None:
        self.run = RunLog(folder, "room", rig.names, rig.level.axes)
        self._rig, self._cameras, self._frame = rig, rig.unlevelled().cameras, world_frame
        self._heads = stack.enter_context(write_tables(folder / HEADS_FILE, HEAD_COLUMNS))
        self._write_looks = stack.enter_context(write_attention(folder, rig))
        self._bag = stack.enter_context(record_bag(folder / RESULT_BAG)) if bag else None
        self._unpaired: tuple[deque[Table], deque[Table]] = deque(), deque()
        write_rig(folder / RIG_FILES["room"], rig)

    def write_heads(self, states: Table) -> None:
        self._heads.write(states)
        self.run.note(states.stamp_ns)
        self._pair(0, states)

    def write_attention(self, attention: Table) -> None:
        self._write_looks(attention)
        self._pair(1, attention)

    def _pair(self, side: int, table: Table) -> None:
        if self._bag:
            self._unpaired[side].append(table)
            if all(self._unpaired):
                self._record(self._bag, *(waiting.popleft() for waiting in self._unpaired))

    def _record(self, bag: BagRecorder, states: Table, attention: Table) -> None:
        build, stamp_ns, level = bag.build, states.stamp_ns, self._rig.level
        bag.place_cameras(stamp_ns, self._cameras, self._frame)
        poses = head_poses(build, states, self._frame, level.axes)
        bag.write_transforms(stamp_ns, face_transforms(build, poses, states.rows["id"]))
        bag.write(topics.HEAD_STATES, stamp_ns, build.table(states, self._frame))
        bag.write(topics.HEAD_POSES, stamp_ns, poses)
        bag.write(topics.ATTENTION, stamp_ns, build.table(attention, self._frame))
        sheet, people = MarkerSheet(build, poses.header, level.points_out), level.table_in(states)
        sheet.add_cameras(self._rig)
        sheet.add_people(people.rows)
        sheet.add_attention(people.rows, attention.rows, self._rig)
        bag.write(topics.MARKERS, stamp_ns, sheet.message())


@contextmanager
def write_room_results(
    folder: Path, rig: Rig, bag: bool = False, world_frame: str = WORLD_FRAME
) -> Iterator[RoomResults]:
    """`ROOM_FILES`, and `RESULT_BAG` if asked, for a levelled rig."""
    with ExitStack() as stack:
        yield RoomResults(stack, folder, rig, bag, world_frame)
