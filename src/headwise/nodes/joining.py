"""Pairing two topics' messages of one moment."""

from collections import deque
from collections.abc import Callable
from typing import Any

_MOST_WAITING = 64


class Join:
    """Calls `receive` with each pair that shares a stamp. Both sides must come in one order.

    What waits on either side is dropped once a later pair forms, as its partner was lost.
    """

    def __init__(self, receive: Callable[[Any, Any], None]) -> None:
        self._receive = receive
        self._waiting: tuple[deque[tuple[int, Any]], ...] = (
            deque(maxlen=_MOST_WAITING),
            deque(maxlen=_MOST_WAITING),
        )

    def first(self, stamp_ns: int, item: Any) -> None:
        if (partner := self._partner(stamp_ns, item, *self._waiting)) is not None:
            self._receive(item, partner)

    def second(self, stamp_ns: int, item: Any) -> None:
        if (partner := self._partner(stamp_ns, item, *reversed(self._waiting))) is not None:
            self._receive(partner, item)

    @staticmethod
    def _partner(stamp_ns: int, item: Any, own: deque[Any], others: deque[Any]) -> Any:
        if all(other_ns != stamp_ns for other_ns, _ in others):
            own.append((stamp_ns, item))
            return None
        own.clear()
        while others[0][0] != stamp_ns:
            others.popleft()
        return others.popleft()[1]
