import threading
from itertools import count

import pytest

from headwise.formats.prefetch import prefetched


def test_items_come_in_order_and_then_the_error():
    def failing():
        yield from range(10)
        raise OSError("unplugged")

    seen = []
    with pytest.raises(OSError, match="unplugged"), prefetched(failing()) as items:
        seen.extend(items)
    assert seen == list(range(10))


def test_leaving_early_stops_and_closes_the_source_on_its_own_thread():
    threads = []

    def endless():
        try:
            for number in count():
                threads.append(threading.current_thread())
                yield number
        finally:
            threads.append(threading.current_thread())

    with prefetched(endless(), ahead=3) as items:
        assert next(items) == 0
    assert len(threads) <= 5
    (worker,) = set(threads)
    assert worker is not threading.current_thread()
    assert not worker.is_alive()
