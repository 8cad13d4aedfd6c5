"""Pictures without people: backgrounds, and objects that might be mistaken for heads."""

from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np
from numpy.random import Generator

from headwise.arrays import Image
from headwise.errors import InputError
from headwise.simulation.patterns import clutter

_LONGEST_PHOTO_PX, _LONGEST_OBJECT_PX = 640, 72
_DRAWN_SHARE = 0.3


@dataclass(frozen=True, eq=False)
class Backdrops:
    """All have four channels; `objects` have premultiplied alpha."""

    scenes: list[Image]
    objects: list[Image]


def load_backdrops(folder: Path, rng: Generator) -> Backdrops:
    """Read `.hdr` panoramas, photos and transparent cut-outs, and add drawn clutter."""
    scenes, objects = [], []
    for path in sorted(folder.rglob("*")):
        if path.suffix.lower() not in (".hdr", ".jpg", ".jpeg", ".png"):
            continue
        picture = cv2.imread(str(path), cv2.IMREAD_UNCHANGED)
        if picture is None:
            raise InputError(f"{path} is not a readable picture; remove it from the clutter")
        if path.suffix.lower() == ".hdr":
            scenes += [_exposed(picture, middle_grey) for middle_grey in (0.1, 0.2, 0.35)]
        elif picture.shape[2:] == (4,) and picture[..., 3].min() == 0:
            premultiplied = cv2.cvtColor(picture, cv2.COLOR_RGBA2mRGBA)
            objects.append(
                np.pad(_shrunk(premultiplied, _LONGEST_OBJECT_PX), [(2, 2)] * 2 + [(0, 0)])
            )
        else:
            scenes.append(_shrunk(cv2.imread(str(path)), _LONGEST_PHOTO_PX))
    if not scenes or not objects:
        raise InputError(f"{folder} needs both photos and transparent PNG objects, without people")
    for _ in range(int(len(scenes) * _DRAWN_SHARE / (1 - _DRAWN_SHARE))):
        scenes.append(np.clip(clutter(rng, 512, 512, rng.integers(60, 900)), 0, 255).astype("u1"))
    return Backdrops([cv2.cvtColor(scene, cv2.COLOR_BGR2BGRA) for scene in scenes], objects)


def _exposed(panorama: np.ndarray, middle_grey: float) -> Image:
    """The band around the horizon, as an ordinary camera would record it."""
    band = panorama[len(panorama) // 4 : -len(panorama) // 4]
    linear = np.clip(band * (middle_grey / np.median(band)), 0, 1)
    return (255 * linear ** (1 / 2.2)).astype(np.uint8)


def _shrunk(picture: Image, longest_px: int) -> Image:
    scale = min(longest_px / max(picture.shape[:2]), 1)
    size = [max(round(side * scale), 1) for side in picture.shape[1::-1]]
    return cv2.resize(picture, size, interpolation=cv2.INTER_AREA)
