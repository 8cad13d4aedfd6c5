"""Calibration files: headwise's rig, Pose2Sim, Anipose, Caliscope and ROS `camera_info`."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import combinations
from pathlib import Path

import numpy as np
import yaml

from headwise.errors import InputError
from headwise.formats.atomic import atomic_path
from headwise.formats.calibration_dialects import (
    Calibration,
    lenses_document,
    parse_calibration,
    rig_document,
)
from headwise.formats.camera_names import check_distinct
from headwise.formats.documents import read_document
from headwise.geometry.camera import Camera
from headwise.geometry.rig import Rig

MIN_SPACING_M, MAX_SPACING_M = 0.02, 100.0
_SUFFIXES = (".yaml", ".yml", ".toml")
_SUPPORTED = "give a headwise rig, a Pose2Sim, Anipose or Caliscope TOML, or a ROS camera_info YAML"
_RIG_HEADING = "# A headwise rig, in metres with z up. Cameras: x right, y down, z forward.\n"


def read_cameras(path: Path) -> tuple[Camera, ...]:
    """The cameras of a calibration file, in its order. One with no pose sits at the origin."""
    return tuple(_read(Path(path)).cameras)


def read_rig(path: Path) -> Rig:
    """The rig of a calibration file, which must say where each camera is."""
    calibration = _read(Path(path))
    with _faults_in(path):
        if calibration.unposed:
            raise InputError(
                f"it gives no pose for {', '.join(calibration.unposed)}; a room needs each "
                "camera's pose too, so put them all in one rig file (see docs/formats.md)"
            )
        rig = Rig(tuple(calibration.cameras), calibration.targets)
        if (spacing := _widest_spacing(rig.cameras)) < MIN_SPACING_M:
            raise InputError(
                f"its cameras are at most {spacing:.3f} m apart; give each its own pose, in metres"
            )
    return rig


def read_fixed_cameras(path: Path) -> tuple[Camera, ...]:
    """The cameras whose poses a file gives. Several in one spot are lenses with blank poses."""
    calibration = _read(Path(path))
    posed = tuple(c for c in calibration.cameras if c.name not in calibration.unposed)
    return () if len(posed) > 1 and _widest_spacing(posed) < MIN_SPACING_M else posed


def write_rig(path: Path, rig: Rig) -> None:
    """Save a rig atomically, in headwise's own format."""
    _write(path, rig_document(rig))


def write_lenses(path: Path, cameras: Sequence[Camera]) -> None:
    """The same format with no poses, for cameras that move."""
    _write(path, lenses_document(cameras))


def _write(path: Path, document: object) -> None:
    text = yaml.safe_dump(
        document, sort_keys=False, default_flow_style=None, allow_unicode=True, width=200
    )
    with atomic_path(Path(path)) as draft:
        draft.write_text(_RIG_HEADING + text, encoding="utf-8")


def _read(path: Path) -> Calibration:
    if path.suffix.lower() not in _SUFFIXES:
        raise InputError(f"{path} is not a YAML or TOML file; {_SUPPORTED}")
    document = read_document(path)
    with _faults_in(path):
        calibration = parse_calibration(document, default_name=path.stem)
        if not calibration.cameras:
            raise InputError(f"it describes no camera; {_SUPPORTED}")
        check_distinct(camera.name for camera in calibration.cameras)
        if (spacing := _widest_spacing(calibration.cameras)) > MAX_SPACING_M:
            raise InputError(
                f"its cameras are up to {spacing:.0f} m apart, which suggests millimetres or "
                "centimetres; give the translations in metres"
            )
    return calibration


def _widest_spacing(cameras: Sequence[Camera]) -> float:
    pairs = combinations([camera.position for camera in cameras], 2)
    return max((float(np.linalg.norm(first - second)) for first, second in pairs), default=0.0)


@contextmanager
def _faults_in(path: Path) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise InputError(f"{path}: {error}") from error
