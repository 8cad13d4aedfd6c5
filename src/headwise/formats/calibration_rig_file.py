"""headwise's own rig file, as a parsed document."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from headwise.errors import InputError
from headwise.formats.calibration_content import Calibration
from headwise.formats.calibration_entries import UNKNOWN_SIZE, Entry, numbers
from headwise.formats.lens_models import is_fisheye, lens_model
from headwise.geometry.camera import Camera
from headwise.geometry.level import ASSUMED, GIVEN, Level, parse_up
from headwise.geometry.quaternions import axes_of
from headwise.geometry.rig import Rig
from headwise.geometry.upright import level_about

RIG_FORMAT_VERSION = 1
POSE_DIRECTIONS = ("world_to_camera", "camera_to_world")
_LENS_KEYS = ("size", "matrix", "distortion_model", "distortion")


def parse_rig(top: Entry, read_lens: Callable[[str], Camera]) -> Calibration:
    """`read_lens` opens the lens file that a camera names."""
    if top.number("format_version") != RIG_FORMAT_VERSION:
        raise InputError(
            f"format_version {top['format_version']} is unknown, as this headwise reads "
            f"version {RIG_FORMAT_VERSION}; upgrade headwise"
        )
    top.allow_only(("format_version", "cameras", "targets", "up", "floor"))
    calibration = Calibration()
    for name, values in _by_name(top, "cameras").items():
        entry = Entry(values, f"camera {name}")
        entry.allow_only((*_LENS_KEYS, "lens", *POSE_DIRECTIONS, "roll_deg"))
        camera = _lens(name, entry, read_lens)
        directions = [direction for direction in POSE_DIRECTIONS if direction in entry]
        if len(directions) > 1:
            raise InputError(f"camera {name} has both {' and '.join(directions)}; keep one")
        for direction in directions:
            camera = _posed(camera, Entry(entry[direction], f"camera {name}'s {direction}"))
            if direction == "camera_to_world":
                camera = camera.at(camera.rotation, camera.translation)
        calibration.add(camera, posed=bool(directions))
        if "roll_deg" in entry:
            calibration.rolls_deg[name] = entry.number("roll_deg")
    for name, point in _by_name(top, "targets").items():
        x, y, z = numbers(point, f"target {name}", (3,)).tolist()
        calibration.targets[name] = (x, y, z)
    calibration.level = _level(top, calibration.cameras)
    return calibration


def _lens(name: str, entry: Entry, read_lens: Callable[[str], Camera]) -> Camera:
    if "lens" not in entry:
        fisheye = is_fisheye(entry.text("distortion_model"), name)
        return entry.lens(name, "size", "matrix", "distortion", fisheye)
    if both := [key for key in _LENS_KEYS if key in entry]:
        raise InputError(f"camera {name} has both lens and {both[0]}; keep one")
    return replace(read_lens(entry.text("lens")), name=name)


def _posed(lens: Camera, pose: Entry) -> Camera:
    if "quaternion" not in pose:
        return pose.posed(lens)
    quaternion = pose.numbers("quaternion", 4)
    if "rotation" in pose or abs(np.linalg.norm(quaternion) - 1) > 0.05:
        raise InputError(f"{pose.owner} needs a rotation or a unit quaternion x, y, z, w; give one")
    rotation = axes_of(quaternion.tolist())
    return replace(lens, rotation=rotation, translation=pose.numbers("translation", 3))


def _level(top: Entry, cameras: Sequence[Camera]) -> Level:
    if isinstance(top.values.get("up"), list):
        up = ",".join(map(repr, top.numbers("up", 3).tolist()))
    else:
        up = top.text("up", "auto")
    if up.lower() == "auto" or not cameras:
        if "floor" in top:
            raise InputError("floor is measured along up, which the file does not give; add up")
        return Level()
    level = level_about(parse_up(up), cameras, GIVEN)
    return replace(level, floor=top.number("floor")) if "floor" in top else level


def _by_name(top: Entry, key: str) -> Mapping[str, Any]:
    """A section whose keys are the user's own names, and so keep their case."""
    section = top.values.get(key) or {}
    if not isinstance(section, dict):
        raise InputError(f"{key} must be a mapping of names to values; see docs/calibration.md")
    return section


def lenses_document(cameras: Sequence[Camera]) -> dict[str, Any]:
    """Cameras less their poses."""
    entries = {}
    for camera in cameras:
        model, coefficients = lens_model(camera)
        entries[camera.name] = {
            "size": [int(camera.width), int(camera.height)] if camera.is_sized else UNKNOWN_SIZE,
            "matrix": camera.matrix.tolist(),
            "distortion_model": model,
            "distortion": coefficients,
        }
    return {"format_version": RIG_FORMAT_VERSION, "cameras": entries}


def rig_document(rig: Rig) -> dict[str, Any]:
    """A rig in its calibration's frame, which reads back to the same rig."""
    own = rig.unlevelled()
    document = lenses_document(own.cameras)
    for camera in own.cameras:
        entry = document["cameras"][camera.name]
        entry["world_to_camera"] = {
            "rotation": camera.rotation.tolist(),
            "translation": camera.translation.tolist(),
        }
        if roll_deg := rig.rolls_deg.get(camera.name):
            entry["roll_deg"] = float(roll_deg)
    document["targets"] = {name: list(map(float, point)) for name, point in own.targets.items()}
    if rig.level.source != ASSUMED:
        document.update(up=list(rig.level.up), floor=rig.level.floor)
    return document
