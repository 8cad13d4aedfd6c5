"""Matching the names of streams to those of calibrated cameras."""

import re
import unicodedata
from collections.abc import Iterable, Sequence

from headwise.errors import InputError
from headwise.geometry.camera import Camera


def name_key(name: str) -> str:
    """What is left of a name without case, separators, a `cam` prefix and leading zeros."""
    bare = re.sub(r"[^a-z0-9]", "", _ascii(name).lower())
    return re.sub(r"^(cam(era)?)?(0+(?=\d))?", "", bare)


def check_distinct(names: Iterable[str]) -> None:
    """Refuse two names that would match the same camera."""
    seen: dict[str, str] = {}
    for name in names:
        key = name_key(name)
        if key in seen:
            raise InputError(f"{seen[key]} and {name} name the same camera; rename or remove one")
        seen[key] = name


def find_camera(name: str, cameras: Sequence[Camera]) -> Camera | None:
    """The camera that a name stands for, if any."""
    return next((camera for camera in cameras if name_key(camera.name) == name_key(name)), None)


def match_cameras(streams: Sequence[str], cameras: Sequence[Camera]) -> dict[str, Camera]:
    """Each stream's camera. A lone stream and a lone camera match whatever their names."""
    if len(streams) == len(cameras) == 1:
        return {streams[0]: cameras[0]}
    check_distinct(streams)
    matched = {}
    for stream in streams:
        camera = find_camera(stream, cameras)
        if camera is None:
            known = ", ".join(camera.name for camera in cameras)
            raise InputError(
                f"{stream} has no calibration; name it after one of {known}, or calibrate it"
            )
        matched[stream] = camera
    return matched


def ros_name(name: str) -> str:
    """A camera's name as a valid part of a topic or frame name, which still matches it."""
    token = re.sub(r"[^A-Za-z0-9]+", "_", _ascii(name)).strip("_")
    return token if token[:1].isalpha() else f"cam_{token}".rstrip("_")


def _ascii(name: str) -> str:
    """Other characters spelt by their code. macOS stores accents decomposed, hence the NFC."""
    composed = unicodedata.normalize("NFC", name)
    return "".join(c if c.isascii() else f"u{ord(c.lower()[0]):x}" for c in composed)
