"""MCAP files. rosbags reads whole ones; one that has lost its index is walked record by record."""

import struct
from collections.abc import Iterator
from contextlib import contextmanager
from io import BytesIO
from pathlib import Path
from typing import BinaryIO

from rosbags.rosbag2.storage_mcap import McapReader, read_string

from headwise.formats.bag_storage import (
    Contents,
    CutShort,
    Query,
    Record,
    Records,
    read_up_to,
    summed,
    unpacked,
)

_MAGIC = b"\x89MCAP0\r\n"
_ROS2_PROFILE = b"\4\0\0\0ros2"
_FOOTER_BYTES = 37
_SCHEMA, _CHANNEL, _MESSAGE, _CHUNK, _DATA_END = 0x03, 0x04, 0x05, 0x06, 0x0F
_RECORD_HEAD = struct.Struct("<BQ")  # opcode, length
_MESSAGE_HEAD = struct.Struct("<H4xQ8x")  # channel, time of recording
_CHUNK_HEAD_BYTES = 28  # two times, the unpacked size and a checksum


def contents(path: Path) -> Contents | None:
    """From the index, if there is one."""
    if not _is_indexed(path):
        return None
    with _opened(path) as file:
        topics = summed((each.topic, each.msgtype, each.msgcount) for each in file.connections)
        return Contents(topics, file.metadata.start_time, file.metadata.end_time - 1)


def records(path: Path, query: Query) -> Records:
    if _is_indexed(path):
        with _opened(path) as file:
            if any(chunk.channel_count for chunk in file.chunks):  # its messages are indexed too
                wanted = [each for each in file.connections if query.has_topic(each.topic)]
                for each, received_ns, data in file.messages(wanted, query.start_ns, query.end_ns):
                    yield Record(received_ns, each.topic, each.msgtype, data)
                return
    yield from query.filtered(_walk(path))


def _is_indexed(path: Path) -> bool:
    """And labelled as ROS 2's, without which rosbags refuses it."""
    with path.open("rb") as stream:
        if stream.read(len(_MAGIC)) != _MAGIC:
            raise ValueError("it is not an MCAP file")
        profile = stream.read(_RECORD_HEAD.size + len(_ROS2_PROFILE))[_RECORD_HEAD.size :]
        stream.seek(max(path.stat().st_size - _FOOTER_BYTES, len(_MAGIC)))
        footer = stream.read()
    summary_offset = footer[_RECORD_HEAD.size :][:8]
    return profile == _ROS2_PROFILE and footer.endswith(_MAGIC) and any(summary_offset)


@contextmanager
def _opened(path: Path) -> Iterator[McapReader]:
    file = McapReader(path)
    file.open()
    try:
        yield file
    finally:
        file.close()


def _walk(path: Path) -> Records:
    kinds: dict[bytes, str] = {}
    channels: dict[int, tuple[str, str]] = {}
    with path.open("rb") as stream:
        stream.seek(len(_MAGIC))
        for opcode, body in _bodies(stream):
            if opcode == _SCHEMA:
                kinds[body[:2]] = read_string(BytesIO(body[2:]))
            elif opcode == _CHANNEL:
                topic = read_string(BytesIO(body[4:]))
                channels[int.from_bytes(body[:2], "little")] = topic, kinds.get(body[2:4], "")
            elif opcode == _MESSAGE:
                channel, received_ns = _MESSAGE_HEAD.unpack_from(body)
                yield Record(received_ns, *channels[channel], body[_MESSAGE_HEAD.size :])
            elif opcode == _DATA_END:
                return
    raise CutShort


def _bodies(stream: BinaryIO, in_chunk: bool = False) -> Iterator[tuple[int, bytes]]:
    """Every whole record, including those of a last chunk that is not whole itself."""
    while len(head := stream.read(_RECORD_HEAD.size)) == _RECORD_HEAD.size:
        opcode, size = _RECORD_HEAD.unpack(head)
        if not opcode:  # a crash may leave zeros
            return
        body = read_up_to(stream, size)
        if opcode == _CHUNK and not in_chunk:
            chunk = BytesIO(body[_CHUNK_HEAD_BYTES:])
            compression, packed_size = read_string(chunk), int.from_bytes(chunk.read(8), "little")
            plain = unpacked(compression, read_up_to(chunk, packed_size))
            yield from _bodies(BytesIO(plain), in_chunk=True)
        elif len(body) == size:
            yield opcode, body
