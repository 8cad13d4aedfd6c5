"""Reading ahead on a second thread."""

from collections import deque
from collections.abc import Generator, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from typing import TypeVar

Item = TypeVar("Item")


@contextmanager
def prefetched(items: Iterable[Item], ahead: int = 3) -> Iterator[Iterator[Item]]:
    """The same items (none of them None) and errors, produced while the caller works."""
    source = iter(items)

    def advance() -> Item | None:
        return next(source, None)

    def consume() -> Iterator[Item]:
        while (item := coming.popleft().result()) is not None:
            coming.append(worker.submit(advance))
            yield item

    with ThreadPoolExecutor(max_workers=1, thread_name_prefix="prefetch") as worker:
        coming = deque(worker.submit(advance) for _ in range(ahead))
        try:
            yield consume()
        finally:
            for future in coming:
                future.cancel()
            if isinstance(source, Generator):  # files close on the thread that opened them
                worker.submit(source.close)
