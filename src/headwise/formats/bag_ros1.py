"""ROS 1 bags, a chunk at a time.

rosbags parses the records. Its own reader would hold an entry for every message in memory, and
refuses a bag that was never closed.
"""

import os
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from io import BytesIO
from pathlib import Path
from typing import BinaryIO

from rosbags.rosbag1.reader import ChunkInfo, Header, Reader, ReaderError, RecordType, read_uint32
from rosbags.typesys.msg import normalize_msgtype

from headwise.formats.bag_storage import (
    Contents,
    CutShort,
    Query,
    Record,
    Records,
    merged,
    read_up_to,
    summed,
    unpacked,
)

_MAGIC = b"#ROSBAG V2.0\n"
Connections = dict[int, tuple[str, str]]  # topic and kind


def contents(path: Path) -> Contents | None:
    """From the index, if there is one."""
    with path.open("rb") as stream:
        if (index := _index(path, stream)) is None:
            return None
    connections, chunks = index
    counts: Counter[int] = Counter()
    for chunk in chunks:
        counts.update(chunk.connection_counts)
    if not counts:
        return Contents({})
    topics = summed((*connections[number], count) for number, count in counts.items())
    return Contents(topics, chunks[0].start_time, max(chunk.end_time for chunk in chunks) - 1)


def records(path: Path, query: Query) -> Records:
    with path.open("rb") as stream:
        if (index := _index(path, stream)) is None:
            stream.seek(len(_MAGIC))
            yield from query.filtered(_walk(stream))
            return
        connections, chunks = index
        wanted = {number for number, (topic, _) in connections.items() if query.has_topic(topic)}

        def read(chunk: ChunkInfo) -> Records:
            stream.seek(chunk.pos)
            compression = Header.read(stream, RecordType.CHUNK).get_string("compression")
            plain = unpacked(compression, read_up_to(stream, read_uint32(stream)))
            yield from sorted(_messages(BytesIO(plain), connections), key=lambda r: r.received_ns)

        # Scripts often write one topic after another, so chunks are not in order of time.
        yield from query.filtered(
            merged(
                (chunk.start_time, partial(read, chunk))
                for chunk in chunks
                if chunk.end_time > query.start_ns and wanted & chunk.connection_counts.keys()
            )
        )


def _index(path: Path, stream: BinaryIO) -> tuple[Connections, list[ChunkInfo]] | None:
    if stream.read(len(_MAGIC)) != _MAGIC:
        raise ValueError("it is not a ROS 1 bag of version 2.0")
    header = Header.read(stream, RecordType.BAGHEADER)
    if header.get("encryptor"):
        raise ValueError("it is encrypted")
    if not (position := header.get_uint64("index_pos")):
        return None
    parser = Reader(path)
    parser.bio = stream
    stream.seek(position)
    try:
        connections = [parser.read_connection() for _ in range(header.get_uint32("conn_count"))]
        chunks = [parser.read_chunk_info() for _ in range(header.get_uint32("chunk_count"))]
    except ReaderError:
        return None
    chunks.sort(key=lambda chunk: chunk.start_time)
    return {each.id: (_absolute(each.topic), each.msgtype) for each in connections}, chunks


def _walk(stream: BinaryIO) -> Records:
    yield from _messages(stream, {})
    raise CutShort


def _messages(stream: BinaryIO, connections: Connections) -> Iterator[Record]:
    """Notes new connections as it meets them."""
    for header, body in _bodies(stream):
        operation = header.get_uint8("op")
        if operation == RecordType.MSGDATA:
            topic, kind = connections[header.get_uint32("conn")]
            yield Record(header.get_time("time"), topic, kind, body, is_ros1=True)
        elif operation == RecordType.CONNECTION:
            fields = Header.read(BytesIO(len(body).to_bytes(4, "little") + body))
            kind = normalize_msgtype(fields.get_string("type"))
            topic = _absolute(header.get_string("topic"))
            connections.setdefault(header.get_uint32("conn"), (topic, kind))


def _bodies(stream: BinaryIO) -> Iterator[tuple[Header, bytes]]:
    """Every whole record, including those of a last chunk that is not whole itself."""
    with suppress(ReaderError):  # there is no further header
        while True:
            header, size = Header.read(stream), read_uint32(stream)
            if header.get_uint8("op") == RecordType.CHUNK:
                # A chunk's size is filled in when the chunk is closed.
                body = read_up_to(stream, size or _bytes_left(stream))
                yield from _bodies(BytesIO(unpacked(header.get_string("compression"), body)))
            elif len(body := read_up_to(stream, size)) == size:
                yield header, body


def _bytes_left(stream: BinaryIO) -> int:
    here, end = stream.tell(), stream.seek(0, os.SEEK_END)
    return end - stream.seek(here) if end > here else 0


def _absolute(topic: str) -> str:
    """ROS 1 keeps a topic as it was typed after `rosbag record`."""
    return "/" + topic.strip("/")
