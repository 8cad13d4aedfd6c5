"""Passing work between the nodes of one process, with no message and no round of the executor."""

from collections import defaultdict, deque
from collections.abc import Callable
from functools import partial
from typing import Any, Protocol

from rclpy.publisher import Publisher


class Reader(Protocol):
    wanted: bool

    def take(self, message: Any) -> None: ...


class Relay:
    """`readers` and `supplied` go by resolved topic."""

    def __init__(self) -> None:
        self.readers: defaultdict[str, list[Reader]] = defaultdict(list)
        self.supplied: set[str] = set()
        self.is_running = False
        self._pending: deque[Callable[[], None]] = deque()

    def call(self, work: Callable[[], None]) -> None:
        """Do it now, or straight after the work in hand, so that each step is timed alone."""
        self._pending.append(work)
        if self.is_running:
            return
        self.is_running = True
        try:
            while self._pending:
                self._pending.popleft()()
        finally:
            self.is_running = False


class Output:
    """A publisher that hands its messages straight to the inputs of its own process.

    With `keeps`, DDS gets every message, for readers that it has yet to find.
    """

    def __init__(self, publisher: Publisher, relay: Relay, keeps: bool = False) -> None:
        self._publisher, self._relay, self._keeps = publisher, relay, keeps
        self._readers = relay.readers[publisher.topic_name]
        relay.supplied.add(publisher.topic_name)

    @property
    def is_wanted(self) -> bool:
        return self._is_wanted_outside or any(reader.wanted for reader in self._readers)

    @property
    def _is_wanted_outside(self) -> bool:
        return self._keeps or bool(self._publisher.get_subscription_count())

    def publish(self, message: Any, for_dds: Callable[[], Any] | None = None) -> None:
        """`for_dds` makes the ROS message, if `message` is a cheaper stand-in."""
        for reader in self._readers:
            if reader.wanted:
                self._relay.call(partial(reader.take, message))
        if self._is_wanted_outside:
            self._publisher.publish(for_dds() if for_dds else message)
