"""Work that waits until the node has read all of its messages."""

from collections import deque
from collections.abc import Callable
from typing import Generic, TypeVar

from headwise.nodes.base import HeadwiseNode
from headwise.nodes.diagnostics import Health

Item = TypeVar("Item")


class Backlog(Generic[Item]):
    """Hands the newest item to `work`, and counts the older ones as dropped.

    The executor takes one message from each subscription in a round, oldest first. Working on
    each at once would trail the scene by a full queue, so work waits for a round that brings
    nothing newer. An item from within the process is the newest already, and is worked on at once.
    Quick work may `keep` a few items, to outlast a burst. A lossless node works through every item.
    """

    def __init__(
        self, node: HeadwiseNode, health: Health, work: Callable[[Item], None], keep: int = 1
    ) -> None:
        self._health, self._work, self._relay = health, work, node.relay
        self._items: deque[Item] = deque(maxlen=None if node.lossless else keep)
        self._most_rounds = node.queue_depth  # or a flood would put work off for ever
        self._rounds, self._superseded = 0, False
        self._turn = node.create_guard_condition(lambda: self._relay.call(self._take_turn))
        health.counts["dropped"] = 0

    def put(self, item: Item) -> None:
        is_first = not self._items  # a second turn would come without the next item's wait
        if len(self._items) == self._items.maxlen:
            self._superseded = True
            self._health.trouble(
                "dropped", "input comes faster than it is handled; skipping to the newest"
            )
        self._items.append(item)
        if is_first and self._relay.is_running:
            self._relay.call(self._take_turn)
        elif is_first:
            self._turn.trigger()

    def _take_turn(self) -> None:
        if self._superseded and self._rounds < self._most_rounds:
            self._rounds += 1
        elif self._items:
            self._rounds = 0
            with self._health.step():
                self._work(self._items.popleft())
        self._superseded = False
        if self._items:
            self._turn.trigger()
