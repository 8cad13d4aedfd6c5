"""sqlite3 storage, queried directly: rosbags counts every row first, and refuses a cut file."""

import sqlite3
import struct
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from headwise.formats.bag_storage import Contents, CutShort, Query, Record, Records, summed

_MAGIC = b"SQLite format 3\0"
_HEADER = struct.Struct(">16sH10xI")  # magic, page size (1 stands for 65536), pages


def contents(path: Path) -> Contents | None:
    """None for a file that is cut short."""
    if _is_cut(path):
        return None
    with _opened(path) as database:
        topics = _topics(database)
        rows = database.execute(
            "SELECT topic_id, count(*), min(timestamp), max(timestamp) FROM messages GROUP BY 1"
        ).fetchall()
    if not rows:
        return Contents({})
    counts = summed((*topics[number], count) for number, count, *_ in rows)
    return Contents(counts, min(row[2] for row in rows), max(row[3] for row in rows))


def records(path: Path, query: Query) -> Records:
    is_cut = _is_cut(path)
    with _opened(path) as database:
        topics = {n: topic for n, topic in _topics(database).items() if query.has_topic(topic[0])}
        # The index of times may lie beyond a cut. Rows are stored in the order of recording.
        index, order = ("NOT INDEXED", "id") if is_cut else ("", "timestamp")
        rows = database.execute(
            f"SELECT topic_id, timestamp, data FROM messages {index} "
            f"WHERE topic_id IN ({','.join('?' * len(topics))}) "
            f"AND timestamp >= ? AND timestamp < ? ORDER BY {order}",
            (*topics, query.start_ns, query.end_ns),
        )
        try:
            for number, received_ns, data in rows:
                yield Record(received_ns, *topics[number], data)
        except sqlite3.DatabaseError:
            if not is_cut:
                raise
    if is_cut:
        raise CutShort


def _is_cut(path: Path) -> bool:
    with path.open("rb") as stream:
        header = stream.read(_HEADER.size)
    if len(header) < _HEADER.size or not header.startswith(_MAGIC):
        raise ValueError("it is not an SQLite file")
    _, page_bytes, pages = _HEADER.unpack(header)
    return bool(path.stat().st_size < pages * (65536 if page_bytes == 1 else page_bytes))


@contextmanager
def _opened(path: Path) -> Iterator[sqlite3.Connection]:
    # A recorder that was killed leaves its last messages in a log, which `immutable` ignores.
    access = "mode=ro" if Path(f"{path}-wal").exists() else "immutable=1"
    address = f"{path.absolute().as_uri()}?{access}"
    with closing(sqlite3.connect(address, uri=True, check_same_thread=False)) as database:
        database.execute("PRAGMA writable_schema = ON")  # SQLite then opens a file that is short
        yield database


def _topics(database: sqlite3.Connection) -> dict[int, tuple[str, str]]:
    rows = database.execute("SELECT id, name, type FROM topics")
    return {number: (name, kind) for number, name, kind in rows}
