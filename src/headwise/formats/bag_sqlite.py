"""sqlite3 storage, queried directly: rosbags counts every row first, and refuses a cut file."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import replace
from pathlib import Path

from headwise.formats.bag_sqlite_pages import Pages
from headwise.formats.bag_storage import Contents, CutShort, Query, Record, Records, summed

Topics = dict[int, tuple[str, str]]  # name and kind


def contents(path: Path) -> Contents | None:
    """None for a file that is damaged."""
    if Pages(path).is_cut:
        return None
    with suppress(sqlite3.DatabaseError), _opened(path) as database:
        topics = _topics(database)
        rows = database.execute(
            "SELECT topic_id, count(*), min(timestamp), max(timestamp) FROM messages GROUP BY 1"
        ).fetchall()
        if not rows:
            return Contents({})
        counts = summed((*topics[number], count) for number, count, *_ in rows)
        return Contents(counts, min(row[2] for row in rows), max(row[3] for row in rows))
    return None


def records(path: Path, query: Query) -> Records:
    pages = Pages(path)
    with _opened(path) as database:
        topics = _topics(database)
        if not pages.is_cut:
            resume_ns = query.start_ns
            with suppress(sqlite3.DatabaseError):  # a killed recorder may leave the tree unsound
                for record in _selected(database, topics, query):
                    resume_ns = record.received_ns + 1
                    yield record
                return
            query = replace(query, start_ns=resume_ns)
    yield from query.filtered(_salvaged(pages, topics))


def _selected(database: sqlite3.Connection, topics: Topics, query: Query) -> Iterator[Record]:
    wanted = [number for number, (name, _) in topics.items() if query.has_topic(name)]
    rows = database.execute(
        "SELECT topic_id, timestamp, data FROM messages "
        f"WHERE topic_id IN ({','.join('?' * len(wanted))}) "
        "AND timestamp >= ? AND timestamp < ? ORDER BY timestamp",
        (*wanted, query.start_ns, query.end_ns),
    )
    return (Record(received_ns, *topics[number], data) for number, received_ns, data in rows)


def _salvaged(pages: Pages, topics: Topics) -> Records:
    for number, received_ns, data in pages.messages():
        if number in topics:
            yield Record(received_ns, *topics[number], data)
    raise CutShort


@contextmanager
def _opened(path: Path) -> Iterator[sqlite3.Connection]:
    # A recorder that was killed leaves its last messages in a log, which `immutable` ignores.
    access = "mode=ro" if Path(f"{path}-wal").exists() else "immutable=1"
    address = f"{path.absolute().as_uri()}?{access}"
    with closing(sqlite3.connect(address, uri=True, check_same_thread=False)) as database:
        database.execute("PRAGMA writable_schema = ON")  # SQLite then opens a file that is short
        yield database


def _topics(database: sqlite3.Connection) -> Topics:
    rows, topics = database.execute("SELECT id, name, type FROM topics"), {}
    with suppress(sqlite3.DatabaseError):  # topics that started late may lie beyond a cut
        for number, name, kind in rows:
            topics[number] = name, kind
    return topics
