"""The files that a bag is made of."""

import re
import tempfile
import weakref
from contextlib import suppress
from functools import lru_cache
from pathlib import Path, PurePath
from types import ModuleType
from typing import Any, NamedTuple

import yaml

from headwise.formats import bag_mcap, bag_ros1, bag_sqlite
from headwise.formats.bag_storage import NEVER_NS, Contents, Query, Records, summed, unpack_file
from headwise.records import NANOSECONDS

METADATA = "metadata.yaml"
_STORAGES = {".mcap": bag_mcap, ".db3": bag_sqlite, ".bag": bag_ros1}
_PACKED, _UNFINISHED = ".zstd", ".active"
_MAX_METADATA_BYTES = 16 << 20


class Span(NamedTuple):
    """A part, and times that enclose its messages."""

    path: Path
    start_ns: int
    end_ns: int


def is_part(path: Path) -> bool:
    """By name. macOS leaves a hidden `._NAME` beside each real file."""
    return _storage(path) is not None and not path.name.startswith(".") and not path.is_dir()


def list_parts(folder: Path) -> list[Path]:
    """In order of their numbers. Compressing and reindexing leave second copies behind."""
    files = {path for path in folder.iterdir() if is_part(path)}
    parts = [
        path
        for path in files
        if not (path.suffix == _PACKED and path.with_suffix("") in files)
        and ".orig" not in path.suffixes
    ]
    return sorted(parts, key=lambda path: re.sub(r"\d+", lambda n: n[0].zfill(20), path.name))


def read_metadata(folder: Path) -> tuple[list[Span], Contents] | None:
    """The parts and contents that a ROS 2 folder lists, if it has a sound list."""
    with suppress(OSError, yaml.YAMLError, LookupError, TypeError, ValueError, RecursionError):
        with (folder / METADATA).open("rb") as stream:
            listing = yaml.safe_load(stream.read(_MAX_METADATA_BYTES))
        facts = listing["rosbag2_bagfile_information"]
        topics = summed(
            (
                str(entry["topic_metadata"]["name"]),
                str(entry["topic_metadata"]["type"]),
                int(entry["message_count"]),
            )
            for entry in facts["topics_with_message_count"]
        )
        start_ns = int(facts["starting_time"]["nanoseconds_since_epoch"])
        end_ns = start_ns + int(facts["duration"]["nanoseconds"])
        parts = [folder / PurePath(name).name for name in facts["relative_file_paths"]]
        if any(path.exists() for path in parts) and all(map(is_part, parts)):
            return _spans(parts, facts.get("files") or []), Contents(topics, start_ns, end_ns)
    return None


def _spans(parts: list[Path], files: list[Any]) -> list[Span]:
    """Each part lasts about until the next starts. Bags before Humble do not say when that is."""
    starts_ns = [int(file["starting_time"]["nanoseconds_since_epoch"]) for file in files]
    if len(starts_ns) != len(parts) or starts_ns != sorted(set(starts_ns) - {NEVER_NS}):
        return [Span(part, 0, NEVER_NS) for part in parts]
    return [
        Span(part, start_ns - NANOSECONDS, end_ns + NANOSECONDS)
        for part, start_ns, end_ns in zip(parts, starts_ns, [*starts_ns[1:], NEVER_NS], strict=True)
    ]


class Part:
    """One file. A zstd one is unpacked into a temporary file, which lasts as long as this."""

    def __init__(self, path: Path) -> None:
        storage = _storage(path)
        if storage is None:
            raise ValueError("it is not an .mcap, .db3 or .bag file")
        self._storage, self._path = storage, path
        if path.suffix == _PACKED:
            with (
                path.open("rb") as packed,
                tempfile.NamedTemporaryFile(prefix="headwise-", delete=False) as plain,
            ):
                self._path = Path(plain.name)
                weakref.finalize(self, self._path.unlink, missing_ok=True)
                unpack_file(packed, plain)  # type: ignore[arg-type]

    def records(self, query: Query) -> Records:
        yield from self._storage.records(self._path, query)

    def contents(self) -> Contents:
        indexed: Contents | None = self._storage.contents(self._path)
        return indexed or self._counted()

    def _counted(self) -> Contents:
        counts: dict[tuple[str, str], int] = {}
        start_ns, end_ns = NEVER_NS, 0
        with suppress(Exception):  # reading meets the same damage, and reports it
            for received_ns, topic, kind, *_ in self.records(Query()):
                counts[topic, kind] = counts.get((topic, kind), 0) + 1
                start_ns, end_ns = min(start_ns, received_ns), max(end_ns, received_ns)
        return Contents(summed((*key, count) for key, count in counts.items()), start_ns, end_ns)


_Version = tuple[Path, int, int]
_open_parts: "weakref.WeakValueDictionary[_Version, Part]" = weakref.WeakValueDictionary()


def open_part(path: Path) -> Part:
    """Readers of one file share it, so that it is not unpacked twice."""
    version = _version(path)
    part = _open_parts[version] = _open_parts.get(version) or Part(path)
    return part


def part_contents(path: Path) -> Contents:
    """Remembered, since a file without an index is read to its end for this."""
    return _remembered_contents(_version(path))


@lru_cache(maxsize=1024)
def _remembered_contents(version: _Version) -> Contents:
    return open_part(version[0]).contents()


def _version(path: Path) -> _Version:
    status = path.stat()
    return path.absolute(), status.st_size, status.st_mtime_ns


def _storage(path: Path) -> ModuleType | None:
    name = path.name.lower().removesuffix(_PACKED).removesuffix(_UNFINISHED)
    return _STORAGES.get(PurePath(name).suffix)
