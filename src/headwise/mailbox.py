"""Hands the newest value from one thread to another."""

import threading
from collections.abc import Callable
from typing import Generic, TypeVar

Value = TypeVar("Value")


class Mailbox(Generic[Value]):
    """Holds one value: a newer one replaces it, and each is taken at most once."""

    def __init__(self, on_arrival: Callable[[], object] | None = None) -> None:
        self._on_arrival = on_arrival
        self._changed = threading.Condition()
        self._value: Value | None = None

    def put(self, value: Value) -> None:
        with self._changed:
            self._value = value
            self._changed.notify()
        if self._on_arrival:
            self._on_arrival()

    def take(self, timeout: float) -> Value | None:
        with self._changed:
            self._changed.wait_for(lambda: self._value is not None, timeout)
            value, self._value = self._value, None
        return value
