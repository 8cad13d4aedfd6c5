"""The file that lists a swarm's drones. Launch files read it, so it needs only PyYAML."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import yaml

from headwise.ardrone.settings import DroneSettings
from headwise.atomic import atomic_path
from headwise.errors import InputError
from headwise.face.settings import FaceTrackerSettings
from headwise.formats.documents import read_document
from headwise.values import typed_settings

_NAME = re.compile(r"[A-Za-z]\w{0,63}", re.ASCII)
_TOPIC_KEYS = ("image_topic", "imu_topic", "pose_topic")
_PATH_KEYS = ("calibration", "model", "save_to")
_KEYS = (*DroneSettings.declarations(), *_TOPIC_KEYS, *_PATH_KEYS, "camera_roll", "pose_frame")


@dataclass(frozen=True)
class DroneEntry:
    link: DroneSettings | None  # None for a camera that has a ROS driver of its own
    topics: Mapping[str, str]  # by `image`, `imu` or `pose`
    parameters: Mapping[str, Any]  # of its nodes; only those that the file gives
    pose_frame: str = ""  # the tf frame of its body


def read_swarm_file(path: Path) -> tuple[dict[str, Any], dict[str, DroneEntry]]:
    """The file's other keys, and its drones by name. Their paths are made absolute."""
    document = read_document(path)
    options = _lower_keys(document, str(path))
    listed = options.pop("drones", None)
    if not listed or not isinstance(listed, dict):
        raise InputError(f"{path} lists no drones; add `drones:`, with a mapping for each name")
    drones = {}
    for name, values in listed.items():
        try:
            drones[name] = _entry(name, _lower_keys(values, "its entry"), path.parent)
        except InputError as error:
            raise InputError(f"{path}: drone {name}: {error}") from error
    return options, drones


def write_swarm_file(path: Path, links: Mapping[str, DroneSettings]) -> None:
    drones = {name: vars(link) for name, link in links.items()}
    with atomic_path(path) as draft:
        draft.write_text(yaml.safe_dump({"drones": drones}, sort_keys=False), encoding="utf-8")


def _lower_keys(values: Any, what: str) -> dict[str, Any]:
    if not isinstance(values, dict):
        raise InputError(f"{what} must be a mapping of keys to values; see docs/swarm.md")
    return {key.lower(): value for key, value in values.items()}


def _entry(name: str, values: dict[str, Any], folder: Path) -> DroneEntry:
    if not _NAME.fullmatch(name):
        raise InputError("its name is a namespace; use a letter, then letters, digits and _")
    for key, value in values.items():
        if key not in _KEYS:
            raise InputError(f"{key} is not a key of a drone; choose from {', '.join(_KEYS)}")
        if isinstance(value, dict | list):
            raise InputError(f"{key} holds several values; give one")
    topics = {k.removesuffix("_topic"): str(values[k]) for k in _TOPIC_KEYS if values.get(k)}
    link_values = {key: values[key] for key in DroneSettings.declarations() if key in values}
    if bool(link_values) == ("image" in topics):
        raise InputError("give an AR.Drone's address, or any camera's image_topic, but not both")
    link = typed_settings(DroneSettings, link_values) if link_values else None

    parameters = {key: getattr(link, key) for key in link_values}
    if "camera_roll" in values:
        tracking = typed_settings(FaceTrackerSettings, {"camera_roll": values["camera_roll"]})
        parameters["camera_roll"] = tracking.camera_roll
    for key in filter(values.get, _PATH_KEYS):
        path = (folder / Path(str(values[key])).expanduser()).absolute()
        if key != "save_to" and not path.exists():
            raise InputError(f"{key} is {path}, which does not exist; check the path")
        parameters[key] = str(path)
    return DroneEntry(link, topics, parameters, str(values.get("pose_frame") or ""))
