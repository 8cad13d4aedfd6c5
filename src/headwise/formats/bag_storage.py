"""What the files of a bag have in common, whatever their format."""

import bz2
import heapq
import math
import sys
from collections.abc import Callable, Collection, Generator, Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any, BinaryIO, NamedTuple

import lz4.frame

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

NEVER_NS = 2**63 - 1
MAX_CHUNK_BYTES = 1 << 30
ZSTD_MAGIC = b"\x28\xb5\x2f\xfd"
_UNPACKERS: dict[str, Any] = {
    "bz2": bz2.BZ2Decompressor,
    "lz4": lz4.frame.LZ4FrameDecompressor,
    "zstd": zstd.ZstdDecompressor,
}


class CutShort(Exception):
    """A file ends before its recorder had closed it. Raised after its last whole record."""

    last_ns: int | None = None  # when that was recorded


class Topic(NamedTuple):
    kind: str  # as ROS 2 spells it: sensor_msgs/msg/Image
    count: int  # type: ignore[assignment]


class Record(NamedTuple):
    """A message, still serialised."""

    received_ns: int
    topic: str
    kind: str
    data: bytes
    is_ros1: bool = False


Records = Generator[Record, None, None]


@dataclass(frozen=True)
class Contents:
    """Topics that have messages, and the times at which the first and last were recorded."""

    topics: Mapping[str, Topic]
    start_ns: int = NEVER_NS
    end_ns: int = 0


@dataclass(frozen=True)
class Query:
    """The records wanted: those of `topics`, or of all if that is None, in a span of time."""

    topics: Collection[str] | None = None
    start_ns: int = 0
    end_ns: int = NEVER_NS

    def has_topic(self, topic: str) -> bool:
        return self.topics is None or topic in self.topics

    def filtered(self, records: Records) -> Records:
        """From records in order of time."""
        last_ns = None
        try:
            for record in records:
                if (last_ns := record.received_ns) >= self.end_ns:
                    return
                if last_ns >= self.start_ns and self.has_topic(record.topic):
                    yield record
        except CutShort as cut:
            cut.last_ns = last_ns
            raise
        finally:
            records.close()


def summed(counts: Iterable[tuple[str, str, int]]) -> dict[str, Topic]:
    """From names, kinds and counts. A topic comes once for each of its files or publishers."""
    topics: dict[str, Topic] = {}
    for name, kind, number in counts:
        if number:
            topics[name] = Topic(kind, number + (topics[name].count if name in topics else 0))
    return dict(sorted(topics.items()))


def merged(sources: Iterable[tuple[int, Callable[[], Records]]]) -> Records:
    """In order of time, from sources sorted by their starts. Each opens only when it is due."""
    heap: list[tuple[int, int, Record, Records]] = []

    def advance(source: Records, number: int) -> None:
        if record := next(source, None):
            heapq.heappush(heap, (record.received_ns, number, record, source))

    def release(before_ns: float) -> Iterator[Record]:
        while heap and heap[0][0] < before_ns:
            yield heap[0][2]
            _, number, _, source = heapq.heappop(heap)
            advance(source, number)

    try:
        for number, (start_ns, start) in enumerate(sources):
            yield from release(start_ns)
            advance(start(), number)
        yield from release(math.inf)
    finally:
        for *_, source in heap:
            source.close()


def read_up_to(stream: BinaryIO, size: int) -> bytes:
    """Fewer bytes where the stream ends. A damaged length must not claim all the memory."""
    if size > MAX_CHUNK_BYTES:
        raise ValueError(f"a record claims over {MAX_CHUNK_BYTES >> 30} GB")
    return stream.read(size)


def unpacked(compression: str, data: bytes) -> bytes:
    """As much as the data hold, even if they are cut short."""
    if compression in ("", "none"):
        return data
    if compression not in _UNPACKERS:
        raise ValueError(f"its compression {compression!r} is unknown")
    plain: bytes = _UNPACKERS[compression]().decompress(data, MAX_CHUNK_BYTES)
    return plain


def unpack_file(packed: BinaryIO, plain: BinaryIO) -> None:
    """Copy a zstd file's content, as far as it goes."""
    with zstd.open(packed) as stream:
        try:
            while block := stream.read1(1 << 20):
                plain.write(block)
        except (EOFError, zstd.ZstdError):
            return  # reading the copy then shows where it is cut
