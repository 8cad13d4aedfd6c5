"""Result and truth files as whole-run rows. Ids are text, and truth may lack most columns."""

import math
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from headwise.errors import InputError
from headwise.evaluation.rows import as_rows
from headwise.formats.attention_files import GROUP_COLUMNS, LOOK_COLUMNS
from headwise.formats.columns import Angle, Bearing, Column, Number
from headwise.formats.csv_file import read_csv
from headwise.formats.faces import FACE_COLUMNS
from headwise.formats.swarm_table import SWARM_COLUMNS
from headwise.formats.tables import HEAD_COLUMNS, TIME
from headwise.geometry.angles import pan_class, wrap

_ID = Column("id", default="")
_HEAD_TRUTH = ("x", "y", "z", "pan", "tilt", "pan_class")
_HEAD_RESULT = (*_HEAD_TRUTH, "confidence", "pan_interval", "views")
_FACE_TRUTH = ("u", "v", "width", "yaw", "tilt", "distance")
_FACE_RESULT = (*_FACE_TRUTH, "confidence", "yaw_spread", "tilt_spread", "distance_spread")
_PLACE = ("angle", "range", "height")
_PLACE_RESULT = (*_PLACE, "angle_spread", "range_spread", "height_spread", "best", "too_close")


def read_head_rows(path: Path, is_truth: bool = False) -> np.ndarray:
    """Only time, x and y are needed. `pan_class` is −1 where it and pan are unknown."""
    keys = _HEAD_TRUTH if is_truth else _HEAD_RESULT
    rows = _read(path, [TIME, _ID, *_optional(HEAD_COLUMNS, keys)])
    rows = _with_known(path, rows, {"x": "x"})
    rows = _with_known(path, rows, {"y": "y"})
    is_derived = (rows["pan_class"] < 0) & np.isfinite(rows["pan"])
    rows["pan_class"][is_derived] = pan_class(rows["pan"][is_derived])
    if rows["pan_class"].max(initial=0) > 7:
        raise InputError(f"{path} has a pan_class of {rows['pan_class'].max()}; give 0 to 7")
    _refuse_repeats(path, rows, "id")
    return rows


def read_face_rows(path: Path, is_truth: bool = False) -> np.ndarray:
    """Stills need no time, and a lone camera needs no source."""
    names = [Column("source", default=""), replace(TIME, default=0), _ID]
    rows = _read(
        path, [*names, *_optional(FACE_COLUMNS, _FACE_TRUTH if is_truth else _FACE_RESULT)]
    )
    return _with_known(path, rows, {"yaw": "yaw_deg", "distance": "distance_m", "u": "u"})


def read_place_rows(path: Path, is_truth: bool = False) -> np.ndarray:
    """A swarm's rows, with the drone's name as `id`."""
    keys = _PLACE if is_truth else _PLACE_RESULT
    rows = _read(path, [TIME, Column("drone", "id"), *_optional(SWARM_COLUMNS, keys)])
    headings = {"angle": "angle_deg", "range": "range_m", "height": "height_m"}
    rows = _with_known(path, rows, headings)
    if is_truth:
        _refuse_repeats(path, rows, "drone")
    return rows


def read_look_rows(path: Path) -> np.ndarray:
    start, end, _, target, mutual = LOOK_COLUMNS
    return _read(path, [start, end, Column("id"), target, replace(mutual, default=0)])


def read_group_rows(path: Path) -> np.ndarray:
    return _read(path, GROUP_COLUMNS)


def _optional(columns: Sequence[Column], keys: Sequence[str]) -> list[Column]:
    chosen = [column for column in columns if column.key in keys]
    return [replace(c, default=math.nan) if isinstance(c, Number) else c for c in chosen]


def _read(path: Path, columns: Sequence[Column]) -> np.ndarray:
    """Bearings are wrapped all at once, which is far quicker than cell by cell."""
    plain = [Angle(c.name, c.field, c.default) if type(c) is Bearing else c for c in columns]
    rows = as_rows(read_csv(path, plain))
    for key in (column.key for column in columns if type(column) is Bearing):
        rows[key] = wrap(rows[key])
    return rows


def _with_known(path: Path, rows: np.ndarray, headings: dict[str, str]) -> np.ndarray:
    """Without the rows that say nothing, as motion capture writes while it has lost a marker."""
    is_kept = np.any([np.isfinite(rows[key]) for key in headings], axis=0)
    if len(rows) and not is_kept.any():
        wanted = " or ".join(headings.values())
        raise InputError(f"{path} has no values of {wanted}; name its columns as the result's are")
    return rows if is_kept.all() else rows[is_kept]


def _refuse_repeats(path: Path, rows: np.ndarray, heading: str) -> None:
    order = np.lexsort((rows["id"], rows["stamp_ns"]))
    ids, stamps_ns = rows["id"][order], rows["stamp_ns"][order]
    repeats = np.flatnonzero((ids[1:] == ids[:-1]) & (stamps_ns[1:] == stamps_ns[:-1]))
    if len(repeats):
        name, time = str(ids[repeats[0]]), TIME.format(stamps_ns[repeats[0]])
        who = f"{heading} {name!r} more than once" if name else f"several rows with no {heading}"
        raise InputError(
            f"{path} has {who} at time {time}; keep one row for each {heading} and time, and "
            "check that the times were not rounded"
        )
