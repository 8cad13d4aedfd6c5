"""A folder of results. Only its main table is needed."""

import logging
from functools import cached_property
from pathlib import Path

import numpy as np

from headwise.errors import InputError
from headwise.evaluation import files
from headwise.evaluation.alignment import Frames
from headwise.evaluation.rows import as_rows
from headwise.formats.attention_files import ATTENTION_FILE, GROUPS_FILE
from headwise.formats.calibration import read_rig
from headwise.formats.csv_file import read_csv
from headwise.formats.run_file import RIG_FILES, TIMING_COLUMNS, TIMING_FILE, read_run
from headwise.geometry.level import Level, parse_up
from headwise.geometry.rig import Rig
from headwise.records import NANOSECONDS, Table

_TABLES = {"room": "heads.csv", "swarm": "swarm.csv", "face": "faces.csv"}

_log = logging.getLogger(__name__)


class Result:
    """Positions of heads, cameras and targets are levelled, so that z is up."""

    def __init__(self, path: Path) -> None:
        """`path` is the folder, or one of its tables, which chooses between runs that share it."""
        folder = path.parent if path.is_file() else path
        kinds = [
            kind
            for kind, name in _TABLES.items()
            if (folder / name).is_file() and path in (folder, folder / name)
        ]
        if not kinds:
            state = "holds no results" if path.exists() else "does not exist"
            raise InputError(
                f"{path} {state}; give the folder with {' or '.join(_TABLES.values())}"
            )
        self.folder, self.run = folder, read_run(folder, kinds[0])
        self.kind = self.run.kind if self.run and self.run.kind in kinds else kinds[0]
        if self.kind == "room" and len(kinds) > 1:
            other = folder / _TABLES[kinds[1]]
            _log.warning("evaluating the room; give %s to evaluate that instead", other)
        x, y, z = parse_up(str(list(self.run.up)) if self.run else "z").tolist()
        self.level = Level((x, y, z))

    def read_heads(self) -> np.ndarray:
        return self.levelled(files.read_head_rows(self.folder / _TABLES["room"]))

    @cached_property
    def faces(self) -> np.ndarray | None:
        path = self.folder / _TABLES["face"]
        return files.read_face_rows(path) if path.is_file() else None

    @cached_property
    def places(self) -> np.ndarray:
        return files.read_place_rows(self.folder / _TABLES["swarm"])

    @cached_property
    def looks(self) -> np.ndarray | None:
        path = self.folder / ATTENTION_FILE
        return files.read_look_rows(path) if path.is_file() else None

    @cached_property
    def conversations(self) -> np.ndarray | None:
        path = self.folder / GROUPS_FILE
        return files.read_group_rows(path) if path.is_file() else None

    @cached_property
    def rig(self) -> Rig | None:
        path = self.folder / RIG_FILES[self.kind]
        return read_rig(path, plausible=False).levelled(self.level) if path.is_file() else None

    @cached_property
    def timing(self) -> np.ndarray | None:
        path = self.folder / TIMING_FILE
        return as_rows(read_csv(path, TIMING_COLUMNS)) if path.is_file() else None

    @property
    def cameras(self) -> list[str]:
        """Those that the run lists, which may have no rows."""
        return list(self.run.cameras) if self.run else []

    def levelled(self, heads: np.ndarray) -> np.ndarray:
        """Rows of heads, from the calibration's frame."""
        if not self.level.is_identity and np.isnan(heads["z"]).any():
            raise InputError(f"the frame of {self.folder} is not z-up, so every row needs its z")
        return self.level.table_in(Table(0, heads)).rows

    def frames(self, stamps_ns: np.ndarray, source: str = "") -> Frames:
        """What is known of the frames that a source's rows, with these stamps, came from."""
        if self.timing is not None:
            timed_ns = self.timing["stamp_ns"][self.timing["source"] == source]
            if len(timed_ns) and np.isin(stamps_ns, timed_ns).all():
                return Frames(np.unique(timed_ns), is_complete=True)
        span_ns = None
        if self.run and self.run.start is not None and self.run.end is not None:
            span_ns = round(self.run.start * NANOSECONDS), round(self.run.end * NANOSECONDS)
        return Frames(np.unique(stamps_ns), span_ns=span_ns)
