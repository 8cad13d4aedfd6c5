"""Reading ROS 1 and ROS 2 bags, whole or cut short, in bounded memory."""

import logging
from collections import Counter
from collections.abc import Collection, Generator
from contextlib import closing
from functools import cache, partial
from pathlib import Path
from typing import Any

from rosbags.typesys import Stores, get_types_from_msg, get_typestore
from rosbags.typesys.store import Typestore

from headwise.errors import InputError
from headwise.formats.bag_parts import (
    METADATA,
    Part,
    Span,
    is_part,
    list_parts,
    open_part,
    part_contents,
    read_metadata,
)
from headwise.formats.bag_storage import (
    NEVER_NS,
    ZSTD_MAGIC,
    Contents,
    CutShort,
    Query,
    Record,
    Records,
    merged,
    summed,
    unpacked,
)
from headwise.records import NANOSECONDS

TF_KINDS = ("tf2_msgs/msg/TFMessage", "tf/msg/tfMessage")
_SURVEY_NS = 2 * NANOSECONDS

_log = logging.getLogger(__name__)


def is_bag(path: Path) -> bool:
    """Whether a path is a bag's folder, its `metadata.yaml`, or a bag in one file."""
    if path.is_dir():
        return (path / METADATA).is_file() or bool(list_parts(path))
    return path.name == METADATA or is_part(path)


class Bag:
    """A bag of standard messages, which holds no file open between reads.

    `start_ns` and `end_ns` are the times of recording of its first and last message. `garbled`
    counts, by topic, the messages that the latest read had to skip. Damage is logged once.
    """

    def __init__(self, path: Path) -> None:
        self.path = path.parent if path.name == METADATA else path
        self.garbled: Counter[str] = Counter()
        self._reported: set[object] = set()
        self._first_part: Part | None = None  # kept, since every survey begins there
        if listed := self.path.is_dir() and read_metadata(self.path):
            self._parts, contents = listed
        else:
            contents = self._survey()
        self._may_overlap = not listed
        self.topics = contents.topics
        self.start_ns, self.end_ns = contents.start_ns, contents.end_ns

    def messages(
        self, topics: Collection[str], start_ns: int = 0, end_ns: int = NEVER_NS
    ) -> Generator[tuple[str, int, Any], None, None]:
        """Topic, time of recording and message, in that time's order, up to before `end_ns`."""
        garbled = self.garbled = Counter()
        query = Query(frozenset(topics), start_ns, end_ns)
        sources = (
            (
                part.start_ns if self._may_overlap else NEVER_NS,
                partial(self._read, part.path, query),
            )
            for part in self._parts
            if part.start_ns < end_ns and part.end_ns >= start_ns
        )
        with closing(merged(sources if topics else ())) as records:
            for record in records:
                try:
                    message = _deserialized(record)
                except Exception:  # zstd, struct and rosbags each have errors of their own
                    garbled[record.topic] += 1
                else:
                    yield record.topic, record.received_ns, message
        for topic, count in garbled.items():
            self._report(topic, f"skipped {count} damaged message(s) of {topic}")

    def first_messages(
        self, topics: Collection[str], most: int
    ) -> dict[str, list[tuple[int, Any]]]:
        """Each topic's first few, with their times of recording. Of a slow one, fewer."""
        found: dict[str, list[tuple[int, Any]]] = {topic: [] for topic in topics}
        missing = {topic: min(most, self.topics[topic].count) for topic in found}
        enough_ns = NEVER_NS
        with closing(self.messages(topics)) as messages:
            for topic, received_ns, message in messages:
                if missing[topic]:
                    found[topic].append((received_ns, message))
                    missing[topic] -= 1
                if all(found.values()):
                    enough_ns = min(enough_ns, received_ns + _SURVEY_NS)
                if not any(missing.values()) or received_ns > enough_ns:
                    break
        return found

    def _survey(self) -> Contents:
        """From the files themselves, which may overlap in time."""
        files = list_parts(self.path) if self.path.is_dir() else [self.path]
        found, faults = {}, {}
        for file in files:
            try:
                self._first_part = self._first_part or open_part(file)
                contents = part_contents(file)
            except Exception as error:
                faults[file] = _cause(error)
                continue
            if contents.topics:
                found[file] = contents
            else:
                faults[file] = "it holds no whole message"
        if not found:
            file, cause = next(iter(faults.items()), (self.path, "its storage files are missing"))
            raise InputError(f"cannot read bag {file}: {cause}; copy or record it again")
        for file, cause in faults.items():
            self._report(file, f"left out {file}: {cause}")
        if self.path.is_dir() and not any(".bag" in file.suffixes for file in files):
            self._report(
                METADATA,
                f"{self.path} has no usable {METADATA}, as when a recording is cut short; "
                f"reading its {len(found)} file(s) as they are",
            )
        spans = (Span(file, c.start_ns, c.end_ns) for file, c in found.items())
        self._parts = sorted(spans, key=lambda span: span.start_ns)
        topics = summed((name, *t) for c in found.values() for name, t in c.topics.items())
        return Contents(topics, self._parts[0].start_ns, max(c.end_ns for c in found.values()))

    def _read(self, file: Path, query: Query) -> Records:
        try:
            part = open_part(file)
            self._first_part = self._first_part or part
            yield from part.records(query)
        except CutShort as cut:
            extent = self._upto(cut.last_ns)
            self._report(file, f"{file} is cut short; using what is readable{extent}")
        except Exception as error:  # SQLite, zstd, LZ4 and rosbags share no kind of error
            self._report(file, f"{file} is damaged ({_cause(error)}); using what is readable")

    def _upto(self, last_ns: int | None) -> str:
        if last_ns is None:
            return ""
        return f", up to {(last_ns - self.start_ns) / NANOSECONDS:.1f} s"

    def _report(self, subject: object, message: str) -> None:
        if subject not in self._reported:
            self._reported.add(subject)
            _log.warning("%s", message)


def _cause(error: Exception) -> str:
    text = error.strerror if isinstance(error, OSError) and error.strerror else str(error)
    return " ".join(text.split()).rstrip(".") or type(error).__name__


def _deserialized(record: Record) -> Any:
    if record.is_ros1:
        return _ros1_types().deserialize_ros1(record.data, record.kind)
    is_packed = record.data.startswith(ZSTD_MAGIC)  # CDR starts with a zero
    data = unpacked("zstd", record.data) if is_packed else record.data
    return ros2_types().deserialize_cdr(data, record.kind)


@cache
def ros2_types() -> Typestore:
    """Humble's bags hold no definitions, and the messages read here have not changed since."""
    return get_typestore(Stores.ROS2_HUMBLE)


@cache
def _ros1_types() -> Typestore:
    types = get_typestore(Stores.ROS1_NOETIC)
    for kind in TF_KINDS:
        types.register(get_types_from_msg("geometry_msgs/TransformStamped[] transforms", kind))
    return types
