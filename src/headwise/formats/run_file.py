"""The run file, which says how a folder's results were made, and `timing.csv`."""

import json
import time
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import asdict, dataclass, field, fields
from importlib import metadata
from pathlib import Path
from typing import Any

from headwise.arrays import Floats
from headwise.atomic import atomic_path
from headwise.errors import InputError
from headwise.formats.columns import Column, Number
from headwise.formats.csv_file import write_csv
from headwise.formats.documents import read_document
from headwise.formats.tables import TIME
from headwise.records import NANOSECONDS
from headwise.settings import Settings

# Named after their table, so that a room, its faces and the user's `rig.yaml` can share a folder.
_STEMS = {"room": "heads", "face": "faces", "swarm": "faces"}
RUN_FILES = {kind: f"{stem}_run.json" for kind, stem in _STEMS.items()}
RIG_FILES = {kind: f"{stem}_rig.yaml" for kind, stem in _STEMS.items()}
TIMING_FILE = "timing.csv"
FORMAT_VERSION = 1
TIMING_COLUMNS = (TIME, Column("source", default=""), Number("processing_ms", decimals=3))


@dataclass(frozen=True)
class Run:
    """Nothing in it depends on where or when the run was made."""

    kind: str  # room, face or swarm
    version: str = field(default_factory=lambda: metadata.version("headwise"))
    settings: Mapping[str, Any] = field(default_factory=dict)
    up: Sequence[float] = (0.0, 0.0, 1.0)  # unit vectors, in the frame of the positions
    pan_zero: Sequence[float] = (1.0, 0.0, 0.0)
    cameras: Sequence[str] = ()
    frames: Mapping[str, int] = field(default_factory=dict)
    skipped: Mapping[str, int] = field(default_factory=dict)
    steps: int = 0  # frame sets, images or rounds
    start: float | None = None
    end: float | None = None


class RunLog:
    """Counts a run's steps as their results are written."""

    def __init__(self, folder: Path, kind: str, cameras: Sequence[str], level: Floats) -> None:
        """`level` has rows pan's zero, left of that, and up."""
        self._folder, self._kind, self.cameras, self._level = folder, kind, cameras, level
        self.steps, self._span_ns = 0, (0, 0)

    def note(self, stamp_ns: int) -> None:
        first_ns, last_ns = self._span_ns if self.steps else (stamp_ns, stamp_ns)
        self._span_ns = min(first_ns, stamp_ns), max(last_ns, stamp_ns)
        self.steps += 1

    def write(
        self, settings: Iterable[Settings], frames: Mapping[str, int], skipped: Mapping[str, int]
    ) -> None:
        """With the numbers of frames that were read, and that could not be, by camera."""
        start, end = (ns / NANOSECONDS if self.steps else None for ns in self._span_ns)
        zero, _, up = (self._level.round(9) + 0.0).tolist()
        run = Run(
            self._kind,
            settings={name: value for each in settings for name, value in asdict(each).items()},
            up=up,
            pan_zero=zero,
            cameras=self.cameras,
            frames={name: frames.get(name, 0) for name in self.cameras},
            skipped={name: skipped.get(name, 0) for name in self.cameras},
            steps=self.steps,
            start=start,
            end=end,
        )
        write_run(self._folder, run)


def write_run(folder: Path, run: Run) -> None:
    text = json.dumps({"format_version": FORMAT_VERSION, **asdict(run)}, indent=2)
    with atomic_path(folder / RUN_FILES[run.kind]) as draft:
        draft.write_text(text + "\n", encoding="utf-8")


def read_run(folder: Path, kind: str) -> Run | None:
    """None for a folder without one, such as a folder of truth."""
    path = folder / RUN_FILES[kind]
    if not path.is_file():
        return None
    document = read_document(path)
    if document.get("format_version") != FORMAT_VERSION or "kind" not in document:
        raise InputError(
            f"{path} is not of format {FORMAT_VERSION}; upgrade headwise, or remove it"
        )
    return Run(**{each.name: document[each.name] for each in fields(Run) if each.name in document})


@contextmanager
def write_timing(
    folder: Path, wanted: bool
) -> Iterator[Callable[[int, str], AbstractContextManager[None]]]:
    """Yield `timed(stamp_ns, source)`, which writes how long its block takes, if that is wanted."""
    if not wanted:
        yield lambda stamp_ns, source: nullcontext()
        return
    with write_csv(folder / TIMING_FILE, TIMING_COLUMNS) as file:

        @contextmanager
        def timed(stamp_ns: int, source: str) -> Iterator[None]:
            started = time.perf_counter()
            yield
            elapsed_ms = 1000 * (time.perf_counter() - started)
            file.write({TIME.key: stamp_ns, "source": source, "processing_ms": elapsed_ms})

        yield timed
