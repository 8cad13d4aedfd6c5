"""The health of a node's parts, for `/diagnostics` and the log."""

import math
import time
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from diagnostic_msgs.msg import DiagnosticStatus, KeyValue

from headwise.errors import InputError

_WARNING_LASTS_S = 5.0
_LOG_EVERY_S = 30.0


class Health:
    """One status: counts since the start, rates since the last report, and recent trouble.

    `fault` is a lasting cause of trouble, which its owner sets and clears.
    """

    def __init__(self, component: str, warn: Callable[[str], Any]) -> None:
        self.component = component
        self.fault = ""
        self.values: dict[str, Any] = {}
        self.counts: Counter[str] = Counter(handled=0)
        self._warn = warn
        self.last_trouble, self._warned_at = "", -math.inf
        self._logged_at: dict[str, float] = {}
        self._reported_at, self._reported_count = time.monotonic(), 0
        self._busy_s, self._steps, self._longest_s = 0.0, 0, 0.0

    def trouble(self, kind: str, message: object, count: int = 1) -> None:
        """Count something that was survived, and show it for a while."""
        self.counts[kind] += count
        self.last_trouble, self._warned_at = str(message), time.monotonic()
        self.log(kind, self.last_trouble)

    def log(self, kind: str, message: str) -> None:
        """Warn, unless the same kind of warning was logged lately."""
        if time.monotonic() - self._logged_at.get(kind, -math.inf) > _LOG_EVERY_S:
            self._logged_at[kind] = time.monotonic()
            self._warn(f"{self.component}: {message}")

    @contextmanager
    def surviving(self) -> Iterator[None]:
        """Count bad input in the block, and carry on after it."""
        try:
            yield
        except InputError as error:
            self.trouble("bad", error)

    @contextmanager
    def step(self) -> Iterator[None]:
        """Time and count one piece of work, surviving bad input."""
        with self.surviving():
            started = time.perf_counter()
            yield
            elapsed_s = time.perf_counter() - started
            self.counts["handled"] += 1
            self._steps += 1
            self._busy_s += elapsed_s
            self._longest_s = max(self._longest_s, elapsed_s)

    def report(self, node_name: str) -> DiagnosticStatus:
        now, handled = time.monotonic(), self.counts["handled"]
        rate_hz = (handled - self._reported_count) / (now - self._reported_at)
        values = {**self.counts, "rate_hz": f"{rate_hz:.1f}", **self.values}
        if self._steps:
            values["mean_step_ms"] = f"{1000 * self._busy_s / self._steps:.2f}"
            values["longest_recent_step_ms"] = f"{1000 * self._longest_s:.2f}"
        self._reported_at, self._reported_count, self._longest_s = now, handled, 0.0

        if self.fault:
            level, message = DiagnosticStatus.ERROR, self.fault
        elif now - self._warned_at < _WARNING_LASTS_S:
            level, message = DiagnosticStatus.WARN, self.last_trouble
        else:
            level, message = DiagnosticStatus.OK, "OK"
        return DiagnosticStatus(
            level=level,
            name=f"{node_name}: {self.component}",
            message=message,
            hardware_id=self.component,
            values=[KeyValue(key=key, value=str(value)) for key, value in values.items()],
        )
