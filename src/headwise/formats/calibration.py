"""Calibrations in any supported format, from files or from tf. See docs/calibration.md."""

from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path

import yaml

from headwise.errors import InputError
from headwise.formats import calibration_dialects as dialects
from headwise.formats.atomic import atomic_path
from headwise.formats.calibration_content import (
    MIN_SPACING_M,
    Calibration,
    check_units,
    faults_in,
    widest_spacing,
)
from headwise.formats.calibration_entries import Entry
from headwise.formats.calibration_rig_file import lenses_document, parse_rig, rig_document
from headwise.formats.camera_names import check_distinct
from headwise.formats.documents import parse_document, read_document
from headwise.formats.tf_tree import TfTree
from headwise.geometry.camera import Camera
from headwise.geometry.rig import Rig

_SUFFIXES = (".yaml", ".yml", ".toml", ".json", ".xml")
_SUPPORTED = (
    "give a headwise rig, or a calibration from ROS, Kalibr, OpenCV, EasyMocap, Anipose, "
    "Pose2Sim, Caliscope or CMU Panoptic"
)
_RIG_HEADING = "# A headwise rig, in metres. Cameras: x right, y down, z forward.\n"


def read_calibration(path: Path) -> Calibration:
    """All that a file or a folder says, with no check that its poses are plausible."""
    path = Path(path)
    return _checked(_read_file(path), str(path))


def read_rig(path: Path, plausible: bool = True) -> Rig:
    """The rig of a calibration, which must say where each camera is."""
    return read_calibration(path).rig(plausible=plausible)


def read_cameras(path: Path) -> tuple[Camera, ...]:
    """The cameras of a calibration, in its order. One with no pose sits at the origin."""
    return tuple(_in_metres(path).cameras)


def read_fixed_cameras(path: Path) -> tuple[Camera, ...]:
    """The cameras whose poses a file gives. Several in one spot are lenses with blank poses."""
    calibration = _in_metres(path)
    posed = tuple(c for c in calibration.cameras if c.name not in calibration.unposed)
    return () if len(posed) > 1 and widest_spacing(posed) < MIN_SPACING_M else posed


def calibration_from_tf(
    lenses: Sequence[Camera], frames: Mapping[str, str], tree: TfTree, world: str = ""
) -> Calibration:
    """Each lens at its optical frame, by camera name, in `world` or else in their common root."""
    for lens in lenses:
        if not frames.get(lens.name):
            raise InputError(f"camera {lens.name} has no frame_id; set its driver's optical frame")
    world = tree.world_frame((frames[lens.name] for lens in lenses), world)
    cameras = [tree.posed(lens, frames[lens.name], world) for lens in lenses]
    return _checked(Calibration(cameras), f"tf in the frame {world}")


def rig_text(rig: Rig) -> str:
    """A rig in headwise's own format: in its calibration's frame, with `up` if that is decided."""
    return _text(rig_document(rig))


def rig_from_text(text: str) -> Rig:
    """The inverse of `rig_text`. It opens no file."""
    source = "the published rig"
    document = parse_document(text, "YAML", source)
    with faults_in(source):
        calibration = parse_rig(Entry(document, "it"), _refuse_lens_file)
    return _checked(calibration, source).rig(plausible=False)


def write_rig(path: Path, rig: Rig) -> None:
    """Save `rig_text` atomically."""
    _write(path, rig_text(rig))


def write_lenses(path: Path, cameras: Sequence[Camera]) -> None:
    """The same format with no poses, for cameras that move."""
    _write(path, _text(lenses_document(cameras)))


def _text(document: object) -> str:
    return _RIG_HEADING + yaml.safe_dump(
        document, sort_keys=False, default_flow_style=None, allow_unicode=True, width=200
    )


def _write(path: Path, text: str) -> None:
    with atomic_path(Path(path)) as draft:
        draft.write_text(text, encoding="utf-8")


def _in_metres(path: Path) -> Calibration:
    calibration = read_calibration(path)
    with faults_in(path):
        check_units(calibration.cameras)
    return calibration


def _checked(calibration: Calibration, source: str) -> Calibration:
    calibration.source = source
    with faults_in(source):
        if not calibration.cameras:
            raise InputError(f"it describes no camera; {_SUPPORTED}")
        check_distinct(camera.name for camera in calibration.cameras)
    return calibration


def _read_file(path: Path) -> Calibration:
    top = _top(path)
    with faults_in(path):
        if "format_version" in top:
            return parse_rig(top, partial(_read_lens, path.parent))
        if _is_single_lens(top):
            return dialects.parse_single_lens(top, path.stem)
        if dialects.is_kalibr(top):
            return dialects.parse_kalibr(top)
        if isinstance(top.values.get("cameras"), list):
            return dialects.parse_panoptic(top["cameras"])
        if "cameras" in top:
            return dialects.parse_tables(top["cameras"], name_prefix="cam_")
        return dialects.parse_tables(top.spelt, name_prefix="")


def _top(path: Path) -> Entry:
    if path.suffix.lower() not in _SUFFIXES:
        raise InputError(f"{path} is not a YAML, TOML, JSON or XML file; {_SUPPORTED}")
    document = read_document(path)
    with faults_in(path):
        return Entry(document if isinstance(document, dict) else {}, "the file")


def _is_single_lens(top: Entry) -> bool:
    return "camera_matrix" in top or "cameraMatrix" in top


def _read_lens(folder: Path, name: str) -> Camera:
    path = folder / name
    top = _top(path)
    with faults_in(path):
        return dialects.parse_single_lens(top, path.stem).cameras[0]


def _refuse_lens_file(name: str) -> Camera:
    raise InputError(f"it names the lens file {name}; give the lens in place")
