"""Numbers, lenses and poses out of a parsed calibration, with faults that name their place."""

from collections.abc import Collection
from dataclasses import replace
from typing import Any

import cv2
import numpy as np

from headwise.arrays import Floats
from headwise.errors import InputError
from headwise.formats.documents import named_values
from headwise.geometry.camera import Camera, unsized

UNKNOWN_SIZE = "auto"
_LARGEST = 1e12  # far beyond any real value, and safe to multiply


class Entry:
    """One mapping of a file, with its keys in lower case."""

    def __init__(self, values: Any, owner: str) -> None:
        self.values = named_values(values, owner)
        self.spelt, self.owner = values, owner

    def __contains__(self, key: str) -> bool:
        return key.lower() in self.values

    def __getitem__(self, key: str) -> Any:
        if key not in self:
            raise InputError(f"{self.owner} has no {key}; add it")
        return self.values[key.lower()]

    def first_of(self, *keys: str) -> str:
        """The first key that is present, or else the first."""
        return next((key for key in keys if key in self), keys[0])

    def text(self, key: str, default: str = "") -> str:
        value = self.values.get(key.lower(), default)
        if isinstance(value, (dict, list)):
            raise InputError(f"the {key} of {self.owner} must be one value; correct it")
        return str(value).strip()

    def flag(self, key: str) -> bool:
        spelt = self.text(key).lower()
        if spelt not in ("", "true", "false", "yes", "no", "1", "0"):
            raise InputError(f"the {key} of {self.owner} is {spelt!r}; give true or false")
        return spelt in ("true", "yes", "1")

    def names(self, key: str) -> list[str]:
        """XML cannot tell a list of one from its item."""
        listed = self[key] if isinstance(self[key], list) else [self[key]]
        if not listed or any(isinstance(name, (dict, list)) for name in listed):
            raise InputError(f"the {key} of {self.owner} must be a list of names; correct it")
        return [str(name) for name in listed]

    def numbers(self, key: str, *counts: int) -> Floats:
        """A flat array, of one of the given lengths if any are given."""
        return numbers(self[key], f"the {key} of {self.owner}", counts)

    def number(self, key: str) -> float:
        return float(self.numbers(key, 1)[0])

    def distortion(self, key: str) -> Floats:
        """Having no fixed length, this list would silently take `0,08` for two numbers."""
        values = self.numbers(key)
        is_whole = values == np.round(values)
        if np.any(is_whole[:-1] & is_whole[1:] & (values[1:] != 0)):
            raise InputError(f"the {key} of {self.owner} seems to have decimal commas; use points")
        return values

    def lens(self, name: str, size: str, matrix: str, distortion: str, fisheye: bool) -> Camera:
        """From the keys that hold each part."""
        parts = self.numbers(matrix, 9), self.distortion(distortion)
        if isinstance(self[size], str) and self.text(size).lower() == UNKNOWN_SIZE:
            return unsized(name, *parts, fisheye=fisheye)
        width, height = map(round, self.numbers(size, 2).tolist())
        return Camera(name, width, height, *parts, fisheye=fisheye)

    def posed(
        self, lens: Camera, rotation: str = "rotation", translation: str = "translation"
    ) -> Camera:
        """World to camera. The rotation is a matrix or a Rodrigues vector."""
        values = self.numbers(rotation, 3, 9)
        matrix = cv2.Rodrigues(values)[0] if len(values) == 3 else values
        return replace(lens, rotation=matrix, translation=self.numbers(translation, 3))

    def allow_only(self, keys: Collection[str]) -> None:
        for key in self.values:
            if key not in keys:
                raise InputError(f"{self.owner} has the unknown key {key}; use {', '.join(keys)}")


def numbers(value: Any, what: str, counts: Collection[int] = ()) -> Floats:
    """From a number, nested lists, or the `rows`, `cols` and `data` that OpenCV and ROS write."""
    if isinstance(value, dict):
        value = named_values(value, what).get("data")
    amount = " or ".join(map(str, counts)) or "a list of"
    fault = InputError(
        f"{what} must be {amount} finite number(s), with decimal points and not commas; correct it"
    )
    try:
        found = np.array(value, dtype=float).ravel()
    except (TypeError, ValueError, OverflowError) as error:
        raise fault from error
    if not np.all(np.abs(found) < _LARGEST) or (counts and len(found) not in counts):
        raise fault
    return found
