"""The messages of a damaged sqlite3 file, from its pages (sqlite.org/fileformat.html).

SQLite finds rows through pages that it writes later than the rows, so a file that has lost its
second half may show it none. The leaves themselves lie in the order of recording.
"""

import struct
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import BinaryIO

_MAGIC = b"SQLite format 3\0"
_HEADER = struct.Struct(">16sH2xB7xI")  # magic, page size, bytes reserved in a page, pages
_TABLE_LEAF = 0x0D
_INTEGER_BYTES = {1: 1, 2: 2, 3: 3, 4: 4, 5: 6, 6: 8, 8: 0, 9: 0}  # by type; 8 is 0 and 9 is 1
_FIRST_BLOB_TYPE = 12


class Pages:
    def __init__(self, path: Path) -> None:
        with path.open("rb") as stream:
            header = stream.read(_HEADER.size)
        if len(header) < _HEADER.size or not header.startswith(_MAGIC):
            raise ValueError("it is not an SQLite file")
        _, size, reserved, promised = _HEADER.unpack(header)
        self._path, self._size = path, 65536 if size == 1 else max(size, 512)
        self._usable, self._count = self._size - reserved, path.stat().st_size // self._size
        self.is_cut = self._count < promised

    def messages(self) -> Iterator[tuple[int, int, bytes]]:
        """Topic id, time of recording and data, of each row that is whole."""
        with self._path.open("rb") as stream:
            for number in range(2, self._count + 1):
                page = self._page(stream, number)
                if page[0] != _TABLE_LEAF:
                    continue
                cells = min(int.from_bytes(page[3:5], "big"), self._size // 4)
                for place in struct.unpack_from(f">{cells}H", page, 8):
                    with suppress(LookupError):
                        yield _message(self._payload(stream, page, place))

    def _page(self, stream: BinaryIO, number: int) -> bytes:
        if not 1 < number <= self._count:
            raise IndexError(number)
        stream.seek((number - 1) * self._size)
        return stream.read(self._usable)

    def _payload(self, stream: BinaryIO, page: bytes, place: int) -> bytes:
        """A cell's start lies in its leaf, and the rest in a chain of further pages."""
        size, place = _varint(page, place)
        _, place = _varint(page, place)  # the row's id
        most, least = self._usable - 35, (self._usable - 12) * 32 // 255 - 23
        if size <= most:
            return page[place : place + size]
        if size > self._count * self._size:
            raise IndexError(size)
        local = least + (size - least) % (self._usable - 4)
        end = place + (local if local <= most else least)
        payload, link = bytearray(page[place:end]), page[end : end + 4]
        while len(payload) < size:
            page = self._page(stream, int.from_bytes(link, "big"))
            payload += page[4:]
            link = page[:4]
        return bytes(payload[:size])


def _message(row: bytes) -> tuple[int, int, bytes]:
    """Raises `LookupError` for a row of any other table."""
    place, cursor = _varint(row, 0)
    types = []
    for _ in ("id", "topic_id", "timestamp", "data"):
        kind, cursor = _varint(row, cursor)
        types.append(kind)
    if cursor > place or types[0] or types[3] < _FIRST_BLOB_TYPE or types[3] % 2:
        raise KeyError(types)
    numbers = []
    for kind in types[1:3]:
        start, place = place, place + _INTEGER_BYTES[kind]
        numbers.append(int.from_bytes(row[start:place], "big", signed=True) + (kind == 9))
    return numbers[0], numbers[1], row[place : place + (types[3] - _FIRST_BLOB_TYPE) // 2]


def _varint(data: bytes, place: int) -> tuple[int, int]:
    """A number of seven bits to the byte, and the place after it."""
    value = 0
    for after in range(place + 1, place + 9):
        value = value << 7 | data[after - 1] & 0x7F
        if data[after - 1] < 0x80:
            return value, after
    return value << 8 | data[place + 8], place + 9
