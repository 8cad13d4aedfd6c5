"""Checks of what a caller hands in."""

import logging
import math
from collections.abc import Mapping, Sequence
from numbers import Real
from typing import Any

import numpy as np

from headwise.arrays import Image
from headwise.errors import InputError
from headwise.formats.bag_topics import listed
from headwise.geometry.camera import Camera
from headwise.geometry.camera_names import find_camera
from headwise.records import NANOSECONDS
from headwise.settings import Settings
from headwise.values import typed_settings

_LATEST_S = 9e9

_log = logging.getLogger(__name__)


def bgr_image(image: object, is_rgb: bool, name: str = "the image") -> Image:
    """The image as stages take it; a copy only where that is needed."""
    if fault := _image_fault(image):
        raise InputError(f"{name} {fault}")
    return np.require(swapped(np.asarray(image), is_rgb), requirements=("C", "W"))


def swapped(image: Image, is_rgb: bool) -> Image:
    return np.ascontiguousarray(image[..., ::-1]) if is_rgb else image


def _image_fault(image: object) -> str:
    if image is None:
        return "is None, as OpenCV gives for what it cannot read; check the path or the video's end"
    if not isinstance(image, np.ndarray):
        return (
            f"is a {type(image).__name__}, not an array; give cv2.imread(path), or "
            "np.asarray(picture) with rgb=True"
        )
    if image.dtype != np.uint8:
        return f"holds {image.dtype}; scale it to 0 to 255, and use .astype(np.uint8)"
    if image.ndim == 2 or image.shape[2:] == (1,):
        return "is grey; use cv2.cvtColor(image, cv2.COLOR_GRAY2BGR)"
    if image.shape[2:] == (4,):
        return "has an alpha channel; give image[..., :3]"
    if image.shape[2:] != (3,) or min(image.shape) < 2:
        return f"has the shape {image.shape}; give one picture, as height × width × 3"
    return ""


def known_camera(name: object, cameras: Sequence[Camera]) -> Camera:
    if camera := find_camera(str(name), cameras):
        return camera
    names = listed(camera.name for camera in cameras)
    raise InputError(f"there is no camera {name!r}; use the calibration's names: {names}")


class Clock:
    """Turns one stream's times into stamps, which must rise."""

    def __init__(self) -> None:
        self._last_ns: int | None = None
        self._steps = 0

    def stamp_ns(self, time: object) -> int:
        if not isinstance(time, Real) or not abs(float(time)) < _LATEST_S:
            raise InputError(f"time is {time!r}; give a number of seconds")
        whole = math.floor(float(time))  # apart, since a float cannot hold a date in nanoseconds
        stamp_ns = whole * NANOSECONDS + round((float(time) - whole) * NANOSECONDS)
        if self._last_ns is not None and stamp_ns <= self._last_ns:
            raise InputError(
                f"time is {time} s after {self._last_ns / NANOSECONDS} s; give each frame a later "
                "time, such as its number over the frame rate, or call reset() to start again"
            )
        if (
            self._last_ns is not None
            and self._steps == 1
            and stamp_ns - self._last_ns >= NANOSECONDS
        ):
            _log.warning("frames are a second or more apart; is time a frame number, not seconds?")
        self._last_ns, self._steps = stamp_ns, self._steps + 1
        return stamp_ns


def stage_settings(kinds: Sequence[type[Settings]], values: Mapping[str, Any]) -> list[Any]:
    """Each kind of settings, with the values that it declares."""
    names = dict.fromkeys(name for kind in kinds for name in kind.declarations())
    if unknown := [name for name in values if name not in names]:
        raise InputError(f"{unknown[0]} is not a parameter; choose from {', '.join(names)}")
    plain = {n: v.item() if isinstance(v, np.generic) else v for n, v in values.items()}
    return [
        typed_settings(kind, {n: plain[n] for n in plain if n in kind.declarations()})
        for kind in kinds
    ]
