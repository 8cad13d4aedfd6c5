"""Finding which way is up from the cameras' first frames."""

import threading
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor

from headwise.geometry.rig import Rig
from headwise.mailbox import Mailbox
from headwise.nodes.base import HeadwiseNode
from headwise.nodes.feed import CameraFeed, Shot
from headwise.nodes.inputs import LOOK_EVERY_S
from headwise.records import FrameSet

_STOP_CHECK_S = 0.1
_LOOKING = "looking for people, to tell which way is up in the calibration; set up to skip this"


class LiveLevelling:
    """Runs `level`, which pulls its frame sets, on a thread, and gives its rig to `found`."""

    def __init__(
        self,
        node: HeadwiseNode,
        feed: CameraFeed,
        level: Callable[[Iterator[FrameSet]], Rig],
        found: Callable[[Rig], None],
    ) -> None:
        self._feed, self._found, self._health = feed, found, node.health("levelling")
        self._newest: Mailbox[FrameSet] = Mailbox()
        self._is_over = threading.Event()
        self._health.fault = _LOOKING
        node.get_logger().info(_LOOKING)
        worker = node.cleanup.enter_context(ThreadPoolExecutor(1))
        node.cleanup.callback(self._is_over.set)
        self._rig = worker.submit(level, self._frame_sets())
        feed.listen(self._offer)
        node.every(LOOK_EVERY_S, self._look)

    def _offer(self, shot: Shot) -> None:
        self._newest.put(shot.frame_set)

    def _frame_sets(self) -> Iterator[FrameSet]:
        while not self._is_over.is_set():
            if frame_set := self._newest.take(_STOP_CHECK_S):
                yield frame_set

    def _look(self) -> None:
        if self._rig.done() and not self._is_over.is_set():
            self._is_over.set()
            self._feed.listen(self._offer, wanted=False)
            self._newest.take(0)
            self._health.fault = ""
            self._found(self._rig.result())
