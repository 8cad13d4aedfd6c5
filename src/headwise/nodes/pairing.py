"""Bringing a table together with the images that it was computed from."""

from collections import deque
from collections.abc import Callable
from dataclasses import replace

from headwise.nodes.backlog import Backlog
from headwise.nodes.base import HeadwiseNode
from headwise.nodes.diagnostics import Health
from headwise.nodes.feed import CameraFeed, Shot
from headwise.records import NANOSECONDS, FrameSet, Table

# A process that lost a frame groups the rest under a slightly different stamp.
_TOLERANCE_NS = NANOSECONDS // 50


class Pairing:
    """Calls `work` with each table and the frame set of its stamp, whichever comes first."""

    def __init__(
        self, node: HeadwiseNode, health: Health, work: Callable[[FrameSet, Table], None]
    ) -> None:
        self._health, self._work = health, work
        self._shots: deque[Shot] = deque(maxlen=2 * node.queue_depth)
        self._tables: deque[Table] = deque()
        self._most_tables = node.queue_depth
        self._pairs: Backlog[tuple[Shot, Table]] = Backlog(node, health, self._work_on)

    def follow(self, feed: CameraFeed, wanted: bool) -> None:
        """Start or stop taking the feed's images."""
        feed.listen(self.add_shot, wanted)
        if not wanted:
            self._shots.clear()
            self._tables.clear()

    def add_shot(self, shot: Shot) -> None:
        if self._shots and shot.stamp_ns < self._shots[-1].stamp_ns:
            self._shots.clear()
        self._shots.append(shot)
        self._match()

    def add_table(self, table: Table) -> None:
        while self._tables and (
            table.stamp_ns < self._tables[-1].stamp_ns or len(self._tables) >= self._most_tables
        ):
            self._give_up(self._tables.popleft())
        self._tables.append(table)
        self._match()

    def _match(self) -> None:
        while self._tables and self._shots and self._shots[-1].stamp_ns >= self._tables[0].stamp_ns:
            table = self._tables.popleft()
            offsets_ns = [abs(shot.stamp_ns - table.stamp_ns) for shot in self._shots]
            if min(offsets_ns) > _TOLERANCE_NS:
                self._give_up(table)
                continue
            for _ in range(offsets_ns.index(min(offsets_ns))):
                self._shots.popleft()
            self._pairs.put((self._shots.popleft(), table))

    def _give_up(self, table: Table) -> None:
        self._health.trouble(
            "unpaired", f"no images for the table at {table.time:.3f} s; check the camera topics"
        )

    def _work_on(self, pair: tuple[Shot, Table]) -> None:
        shot, table = pair
        self._work(replace(shot.frame_set, stamp_ns=table.stamp_ns), table)
