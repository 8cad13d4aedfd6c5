"""What commands show on the terminal: progress, warnings and errors."""

import logging
import sys
import warnings
from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, nullcontext
from typing import TypeVar

from headwise.progress import Progress

Item = TypeVar("Item")


def one_line(message: object) -> str:
    """With no control characters from a file's content."""
    return "".join(filter(str.isprintable, " ".join(str(message).split())))


def complain(kind: str, message: object) -> None:
    """One line on standard error."""
    print(f"{kind}: {one_line(message)}", file=sys.stderr)


class _OneLineHandler(logging.Handler):
    """Says each thing once, though a recording may be read several times."""

    def __init__(self) -> None:
        super().__init__()
        self._said: deque[str] = deque(maxlen=100)

    def emit(self, record: logging.LogRecord) -> None:
        if (message := record.getMessage()) not in self._said:
            self._said.append(message)
            complain(record.levelname.lower(), message)


@contextmanager
def tidy_warnings() -> Iterator[None]:
    """Show logged and Python warnings as one line each."""
    logger, handler = logging.getLogger("headwise"), _OneLineHandler()
    logger.addHandler(handler)
    try:
        with warnings.catch_warnings():
            warnings.showwarning = lambda message, *_, **__: complain("warning", message)
            yield
    finally:
        logger.removeHandler(handler)


@contextmanager
def progress_bars() -> Iterator[Progress]:
    """A bar for each thing that is reported. Away from a terminal, a line as each one starts."""
    from rich.console import Console
    from rich.markup import escape
    from rich.progress import Progress as Bars
    from rich.progress import TaskID

    console = Console(stderr=True)
    tasks: dict[str, TaskID] = {}
    bars = Bars(console=console, disable=not console.is_terminal, refresh_per_second=4)

    def report(what: str, fraction: float) -> None:
        if what not in tasks:
            tasks[what] = bars.add_task(escape(what), total=1.0)
            if bars.disable:
                print(f"{what} ...", file=sys.stderr)
        bars.update(tasks[what], completed=min(fraction, 1.0))

    with nullcontext() if bars.disable else bars:
        yield report


def reported(items: Iterable[Item], expected: int, what: str, report: Progress) -> Iterator[Item]:
    """The same items, with their progress reported."""
    report(what, 0.0)
    for count, item in enumerate(items, start=1):
        yield item
        report(what, count / max(expected, count))
    report(what, 1.0)
