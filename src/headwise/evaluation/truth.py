"""The truth that a user gives: a CSV file and its siblings, or a bag of poses."""

import math
from collections import Counter
from collections.abc import Callable, Sequence
from functools import cached_property
from pathlib import Path, PureWindowsPath

import numpy as np

from headwise.errors import InputError
from headwise.evaluation import files
from headwise.evaluation.alignment import Truth
from headwise.evaluation.pose_truth import PoseChoice, PoseTruth
from headwise.evaluation.result import Result
from headwise.evaluation.rows import with_columns
from headwise.formats.bag import is_bag
from headwise.geometry.camera_names import name_key
from headwise.records import NANOSECONDS

_LARGEST_OFFSET_S = 4e9


class TruthSource:
    """`time_offset_s` is added to its times. A folder from `headwise simulate` means its file."""

    def __init__(self, path: Path, poses: PoseChoice, time_offset_s: float = 0.0) -> None:
        if not (math.isfinite(time_offset_s) and abs(time_offset_s) < _LARGEST_OFFSET_S):
            raise InputError(f"--time-offset is {time_offset_s}; give a number of seconds")
        if not path.exists():
            raise InputError(f"{path} does not exist; check the path")
        self.is_bag = is_bag(path)
        if path.is_dir() and not self.is_bag:
            if not (path / "truth.csv").is_file():
                raise InputError(f"{path} is no bag and has no truth.csv; give the file itself")
            path /= "truth.csv"
        if not self.is_bag and poses != PoseChoice():
            raise InputError(f"{path} is no bag; leave out the options that choose a bag's poses")
        self.path, self._choice = path, poses
        self._offset_ns = round(time_offset_s * NANOSECONDS)

    def describe(self) -> str:
        origin = f"{', '.join(self._poses.names)} in " if self.is_bag else ""
        shift = f", {self._offset_ns / NANOSECONDS:+g} s" if self._offset_ns else ""
        return f"{origin}{self.path.resolve().name}{shift}"

    def heads(self, result: Result) -> Truth:
        if self.is_bag:
            truth = self._poses.heads(result.level)
        else:
            truth = Truth(result.levelled(self._head_rows))
        self._require(truth.rows)
        return truth

    def looks(self) -> np.ndarray | None:
        """Those of `NAME_attention.csv`, beside `NAME.csv`."""
        path = self._sibling("attention")
        return self._shifted(files.read_look_rows(path)) if path else None

    def places(self, result: Result, drones: Sequence[str]) -> np.ndarray:
        if self.is_bag:
            return self._require(self._poses.places(drones, result.level))
        rows = self._require(self._shifted(files.read_place_rows(self.path, is_truth=True)))
        return with_columns(rows, id=self._as_in_result(rows["id"], drones))

    def faces(self, result: Result, sources: Sequence[str]) -> np.ndarray | None:
        """A swarm's are those of `NAME_faces.csv`, if there is one beside `NAME.csv`."""
        sibling = self._sibling("faces")
        if result.kind == "swarm" and not sibling:
            return None
        if self.is_bag:
            raise InputError("faces are scored against a CSV file; give one as --truth")
        rows = self._shifted(files.read_face_rows(sibling or self.path, is_truth=True))
        return with_columns(self._require(rows), source=self._as_in_result(rows["source"], sources))

    @cached_property
    def _poses(self) -> PoseTruth:
        return PoseTruth(self.path, self._choice, self._offset_ns)

    @cached_property
    def _head_rows(self) -> np.ndarray:
        return self._shifted(files.read_head_rows(self.path, is_truth=True))

    def _sibling(self, part: str) -> Path | None:
        path = self.path.parent / f"{self.path.stem}_{part}.csv"
        return path if not self.is_bag and path.is_file() else None

    def _shifted(self, rows: np.ndarray) -> np.ndarray:
        for name in {"stamp_ns", "start_ns", "end_ns"}.intersection(rows.dtype.names or ()):
            rows[name] += self._offset_ns
        return rows

    def _require(self, rows: np.ndarray) -> np.ndarray:
        if not len(rows):
            raise InputError(f"{self.path} holds no truth to score against; leave out --truth")
        return rows

    def _as_in_result(self, names: np.ndarray, known: Sequence[str]) -> np.ndarray:
        """Cameras match as streams do, and stills whatever their folder, case or suffix."""
        given, codes = np.unique(names, return_inverse=True)
        if len(known) == 1 and given.tolist() == [""]:
            return np.full(len(names), known[0])
        matches: dict[str, str] = {}
        for key in _NAME_KEYS:  # a looser match never takes a name from a closer one
            ours = _unambiguous(set(known).difference(matches.values()), key)
            theirs = _unambiguous(set(given.tolist()).difference(matches), key)
            matches |= {theirs[k]: ours[k] for k in ours.keys() & theirs.keys()}
        matched = [matches.get(name, name) for name in given.tolist()]
        if known and not matches:
            raise InputError(
                f"{self.path} names {given[0]!s:.60} where the result has {known[0]!s:.60}, and "
                "none of the result's; use its names in the source or drone column"
                if given[-1]
                else f"{self.path} has no source column, and the result has several; add one"
            )
        return np.array(matched)[codes]


def _unambiguous(names: set[str], key: Callable[[str], str]) -> dict[str, str]:
    keys = {name: key(name) for name in names}
    counts = Counter(keys.values())
    return {keys[name]: name for name in names if counts[keys[name]] == 1}


_NAME_KEYS: tuple[Callable[[str], str], ...] = (
    str,
    lambda name: PureWindowsPath(name).name.casefold(),  # it splits at either slash
    lambda name: name_key(PureWindowsPath(name).stem),
)
