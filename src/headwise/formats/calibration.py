"""Calibrations in any supported format, from files or from tf. See docs/calibration.md."""

import unicodedata
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

import yaml

from headwise.atomic import atomic_path
from headwise.errors import InputError
from headwise.formats import calibration_dialects as dialects
from headwise.formats import calibration_opencv as opencv
from headwise.formats.calibration_content import (
    MIN_SPACING_M,
    Calibration,
    check_units,
    faults_in,
    widest_spacing,
)
from headwise.formats.calibration_entries import Entry
from headwise.formats.calibration_rig_file import lenses_document, parse_rig, rig_document
from headwise.formats.documents import parse_document, read_document
from headwise.formats.tf_tree import TfTree
from headwise.geometry.camera import Camera
from headwise.geometry.camera_names import check_distinct
from headwise.geometry.rig import Rig

_SUFFIXES = (".yaml", ".yml", ".toml", ".json", ".xml")
_SUPPORTED = (
    "give a headwise rig, or a calibration from ROS, Kalibr, OpenCV, EasyMocap, Anipose, "
    "Pose2Sim, Caliscope or CMU Panoptic"
)
_HALVES = ("intri", "extri")  # as in intri.yml and extrinsics.xml
_RIG_HEADING = "# A headwise rig, in metres. Cameras: x right, y down, z forward.\n"


def read_calibration(path: Path) -> Calibration:
    """All that a file or a folder says, with no check that its poses are plausible."""
    path = Path(path)
    return _checked(_read_folder(path) if path.is_dir() else _read_file(path), str(path))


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
        for name in (*(camera.name for camera in calibration.cameras), *calibration.targets):
            if any(unicodedata.category(letter) in ("Cc", "Cs") for letter in name):
                raise InputError(f"the name {name} holds a control character; rename it")
        check_distinct(camera.name for camera in calibration.cameras)
    return calibration


def _read_folder(folder: Path) -> Calibration:
    """A pair of lens and pose files, or else a lens in each file, named after it."""
    files = sorted(
        path for path in folder.glob("[!.]*") if path.suffix.lower() in _SUFFIXES and path.is_file()
    )
    if paired := [path for path in files if _other_half(path)]:
        return _read_file(paired[0])
    calibration = Calibration()
    for path in files:
        if lens := _single_lens(path, _top(path)):
            calibration.add(replace(lens, name=path.stem), posed=False)
    if files and not calibration.cameras:
        raise InputError(f"{folder} holds no lens files; give one file, such as {files[0]}")
    return calibration


def _read_file(path: Path) -> Calibration:
    top = _top(path)
    if "format_version" not in top and (lens := _single_lens(path, top)):
        return Calibration([lens], unposed=[lens.name])
    if any(key in top for key in ("names", "D1", "T")) and (other := _other_half(path)):
        top.values = {**_top(other).values, **top.values}
    with faults_in(path):
        if "format_version" in top:
            return parse_rig(top, partial(_read_lens, path.parent))
        if dialects.is_kalibr(top):
            return dialects.parse_kalibr(top)
        if "Ks" in top:
            return opencv.parse_multiview(top)
        if "names" in top:
            return opencv.parse_easymocap(top)
        if "D1" in top:
            return opencv.parse_stereo(top)
        if isinstance(top.values.get("cameras"), list):
            return dialects.parse_panoptic(top["cameras"])
        if "cameras" in top:
            return dialects.parse_tables(top["cameras"], name_prefix="cam_")
        return dialects.parse_tables(top.spelt, name_prefix="")


def _top(path: Path) -> Entry:
    if path.suffix.lower() not in _SUFFIXES:
        problem = "is not a YAML, TOML, JSON or XML file" if path.exists() else "does not exist"
        raise InputError(f"{path} {problem}; {_SUPPORTED}")
    document = read_document(path)
    with faults_in(path):
        return Entry(document if isinstance(document, dict) else {}, "the file")


def _other_half(path: Path) -> Path | None:
    for own, other in (_HALVES, _HALVES[::-1]):
        if own in path.name and (found := path.with_name(path.name.replace(own, other))).is_file():
            return found
    return None


def _single_lens(path: Path, top: Entry) -> Camera | None:
    with faults_in(path):
        if "camera_matrix" in top or "cameraMatrix" in top:
            return dialects.parse_lens(top, path.stem)
        if "binning_x" in top:
            return dialects.parse_echoed_info(top, path.stem)
    return None


def _read_lens(folder: Path, name: str) -> Camera:
    if lens := _single_lens(folder / name, _top(folder / name)):
        return lens
    raise InputError(f"{name} is not one camera's lens; give a ROS or OpenCV calibration")


def _refuse_lens_file(name: str) -> Camera:
    raise InputError(f"it names the lens file {name}; give the lens in place")
