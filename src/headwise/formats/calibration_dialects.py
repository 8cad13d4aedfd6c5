"""The layouts of calibration files. Each turns a parsed document into a `Calibration`."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import cv2
import numpy as np

from headwise.arrays import Floats
from headwise.errors import InputError
from headwise.formats.documents import named_values
from headwise.formats.lens_models import is_fisheye, lens_model
from headwise.geometry.camera import Camera
from headwise.geometry.rig import Rig

RIG_FORMAT_VERSION = 1
_POSE_DIRECTIONS = ("world_to_camera", "camera_to_world")


@dataclass
class Calibration:
    """What a file says. Cameras named in `unposed` have a lens alone, and sit at the origin."""

    cameras: list[Camera] = field(default_factory=list)
    unposed: list[str] = field(default_factory=list)
    targets: dict[str, tuple[float, float, float]] = field(default_factory=dict)

    def add(self, camera: Camera, posed: bool) -> None:
        self.cameras.append(camera)
        if not posed:
            self.unposed.append(camera.name)


class _Entry:
    """One mapping of a file, whose faults name its owner."""

    def __init__(self, values: Any, owner: str) -> None:
        self.values = named_values(values, owner)
        self.owner = owner

    def __contains__(self, key: str) -> bool:
        return key in self.values

    def __getitem__(self, key: str) -> Any:
        if key not in self.values:
            raise InputError(f"{self.owner} has no {key}; add it")
        return self.values[key]

    def text(self, key: str, default: str = "") -> str:
        return str(self.values.get(key, default))

    def numbers(self, key: str, *counts: int) -> Floats:
        """A flat array, of one of the given lengths if any are given."""
        return _numbers(self[key], f"the {key} of {self.owner}", counts)

    def rotation(self) -> Floats:
        """From a matrix or a Rodrigues vector."""
        values = self.numbers("rotation", 3, 9)
        return cv2.Rodrigues(values)[0] if len(values) == 3 else values.reshape(3, 3)

    def allow_only(self, keys: Collection[str]) -> None:
        for key in self.values:
            if key not in keys:
                raise InputError(f"{self.owner} has the unknown key {key}; use {', '.join(keys)}")


def _numbers(value: Any, what: str, counts: tuple[int, ...]) -> Floats:
    amount = " or ".join(map(str, counts)) or "a list of"
    fault = InputError(f"{what} must be {amount} finite number(s); correct it")
    try:
        numbers = np.array(value, dtype=float).ravel()
    except (TypeError, ValueError, OverflowError) as error:
        raise fault from error
    if not np.isfinite(numbers).all() or (counts and len(numbers) not in counts):
        raise fault
    return numbers


def parse_calibration(document: Any, default_name: str) -> Calibration:
    """Tell the dialect by its keys. `default_name` is for a lone camera that has none."""
    top = _Entry(document if isinstance(document, dict) else {}, "the file")
    if "camera_matrix" in top:
        return _ros_camera_info(top, default_name)
    if "format_version" in top:
        return _headwise_rig(top)
    if "cameras" in top:
        return _opencv_tables(top["cameras"], name_prefix="cam_")
    return _opencv_tables(document if top.values else {}, name_prefix="")


def _ros_camera_info(top: _Entry, default_name: str) -> Calibration:
    name = top.text("camera_name") or default_name
    camera = Camera(
        name,
        round(top.numbers("image_width", 1)[0]),
        round(top.numbers("image_height", 1)[0]),
        _Entry(top["camera_matrix"], "camera_matrix").numbers("data", 9),
        _Entry(top["distortion_coefficients"], "distortion_coefficients").numbers("data"),
        fisheye=is_fisheye(top.text("distortion_model"), name),
    )
    return Calibration([camera], unposed=[name])


def _opencv_tables(tables: Any, name_prefix: str) -> Calibration:
    """Pose2Sim, Anipose and Caliscope: a table for each camera, posed world to camera."""
    calibration = Calibration()
    if not isinstance(tables, dict):
        return calibration
    for key, table in tables.items():
        if not isinstance(table, dict):
            continue
        keys = named_values(table, key)
        if "distortion" in keys or any(direction in keys for direction in _POSE_DIRECTIONS):
            raise InputError(f"the file has no format_version; add it as {RIG_FORMAT_VERSION}")
        if not {"size", "matrix"} & keys.keys():  # metadata, or a calibration board
            continue
        name = str(keys.get("name") or name_prefix + key)
        entry = _Entry(table, f"camera {name}")
        if entry.text("ignore").lower() == "true":
            continue
        camera = _lens(name, entry, "distortions", entry.text("fisheye").lower() == "true")
        posed = "rotation" in entry or "translation" in entry
        calibration.add(_posed(camera, entry) if posed else camera, posed)
    return calibration


def _headwise_rig(top: _Entry) -> Calibration:
    if top.numbers("format_version", 1)[0] != RIG_FORMAT_VERSION:
        raise InputError(
            f"format_version {top['format_version']} is unknown, as this headwise reads "
            f"version {RIG_FORMAT_VERSION}; upgrade headwise"
        )
    top.allow_only(("format_version", "cameras", "targets"))
    calibration = Calibration()
    for name, values in _by_name(top, "cameras").items():
        entry = _Entry(values, f"camera {name}")
        entry.allow_only(("size", "matrix", "distortion_model", "distortion", *_POSE_DIRECTIONS))
        camera = _lens(name, entry, "distortion", is_fisheye(entry.text("distortion_model"), name))
        directions = [direction for direction in _POSE_DIRECTIONS if direction in entry]
        if len(directions) > 1:
            raise InputError(f"camera {name} has both {' and '.join(directions)}; keep one")
        for direction in directions:
            camera = _posed(camera, _Entry(entry[direction], f"camera {name}'s {direction}"))
            if direction == "camera_to_world":
                camera = replace(camera, rotation=camera.rotation.T, translation=camera.position)
        calibration.add(camera, posed=bool(directions))
    for name, point in _by_name(top, "targets").items():
        x, y, z = _numbers(point, f"target {name}", (3,)).tolist()
        calibration.targets[name] = (x, y, z)
    return calibration


def _by_name(top: _Entry, key: str) -> Mapping[str, Any]:
    """A section whose keys are the user's own names, and so keep their case."""
    section = top.values.get(key) or {}
    named_values(section, key)
    return section


def _lens(name: str, entry: _Entry, distortion_key: str, fisheye: bool) -> Camera:
    width, height = map(round, entry.numbers("size", 2).tolist())
    matrix, distortion = entry.numbers("matrix", 9), entry.numbers(distortion_key)
    return Camera(name, width, height, matrix, distortion, fisheye=fisheye)


def _posed(camera: Camera, pose: _Entry) -> Camera:
    return replace(camera, rotation=pose.rotation(), translation=pose.numbers("translation", 3))


def lenses_document(cameras: Sequence[Camera]) -> dict[str, Any]:
    """Cameras in headwise's own dialect, less their poses."""
    entries = {}
    for camera in cameras:
        model, coefficients = lens_model(camera)
        entries[camera.name] = {
            "size": [int(camera.width), int(camera.height)],
            "matrix": camera.matrix.tolist(),
            "distortion_model": model,
            "distortion": coefficients,
        }
    return {"format_version": RIG_FORMAT_VERSION, "cameras": entries}


def rig_document(rig: Rig) -> dict[str, Any]:
    """A rig in headwise's own dialect, which reads back to the same numbers."""
    document = lenses_document(rig.cameras)
    for camera in rig.cameras:
        document["cameras"][camera.name]["world_to_camera"] = {
            "rotation": camera.rotation.tolist(),
            "translation": camera.translation.tolist(),
        }
    targets = {name: list(map(float, point)) for name, point in rig.targets.items()}
    return {**document, "targets": targets}
