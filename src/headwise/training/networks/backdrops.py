"""Pictures without people: backgrounds, and objects that might be mistaken for heads."""

from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np
from numpy.random import Generator

from headwise.arrays import Image
from headwise.errors import InputError
from headwise.simulation.backdrop import cast_backdrop
from headwise.simulation.furnishing import add_furniture, empty_room
from headwise.simulation.lighting import random_light
from headwise.simulation.patterns import any_colour, clutter, material
from headwise.simulation.rigs import random_rig

_LONGEST_PHOTO_PX, _LONGEST_OBJECT_PX = 640, 72
_DRAWN_SHARE, _ROOMS = 0.2, 40


@dataclass(frozen=True, eq=False)
class Backdrops:
    """All have four channels; `objects` have premultiplied alpha."""

    scenes: list[Image]
    objects: list[Image]


def load_backdrops(folder: Path, rng: Generator) -> Backdrops:
    """Read `.hdr` panoramas, photos and transparent cut-outs, and add simulated clutter."""
    scenes, objects = [], []
    for path in sorted(folder.rglob("*")):
        if path.suffix.lower() not in (".hdr", ".jpg", ".jpeg", ".png"):
            continue
        picture = cv2.imread(str(path), cv2.IMREAD_UNCHANGED)
        if picture is None:
            raise InputError(f"{path} is not a readable picture; remove it from the clutter")
        if path.suffix.lower() == ".hdr":
            scenes += [exposed(picture, middle_grey) for middle_grey in (0.1, 0.2, 0.35)]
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
    scenes += [_room(rng) for _ in range(_ROOMS)]
    objects += [_ball(rng) for _ in range(len(objects) // 2)]
    return Backdrops([cv2.cvtColor(scene, cv2.COLOR_BGR2BGRA) for scene in scenes], objects)


def _room(rng: Generator) -> Image:
    half_size = rng.uniform(2.5, 3.6, 2)
    rig = random_rig(rng, half_size)
    room = empty_room(rng, np.stack([-half_size, half_size]), 2.8, rig.positions)
    add_furniture(rng, room, rng.uniform(-half_size, half_size, (300, 2)), rig.positions)
    picture = cast_backdrop(room, random_light(rng), rig.cameras[0].for_stream(960, 540)).image
    return cv2.GaussianBlur(picture[50:380], (3, 3), 0.6)


def _ball(rng: Generator) -> Image:
    """A shaded ball, perhaps on a stand, like a lamp, a vase or a loudspeaker."""
    side = _LONGEST_OBJECT_PX
    down, across = np.indices((side, side)) / (side / 2) - 1
    x, y = across / rng.uniform(0.55, 0.75), down / rng.uniform(0.6, 0.85)
    inside = 1 - x**2 - y**2
    lit = np.dstack([x, y, np.sqrt(np.maximum(inside, 0))]) @ rng.normal((0, -0.3, 0.3), 0.3)
    surface = material(rng, any_colour(rng), side, side)
    if rng.random() < 0.3:
        surface = clutter(rng, side, side, rng.integers(2, 30))
    on_stand = (np.abs(across) < rng.uniform(-0.2, 0.4)) & (np.abs(down - 0.5) < 0.45)
    colour = np.where((inside > 0)[..., None], surface, any_colour(rng)) * (
        0.75 + lit[..., None] / 2
    )
    alpha = np.maximum(np.clip(12 * inside, 0, 1), on_stand)[..., None]
    return np.clip(np.dstack([colour * alpha, 255 * alpha]), 0, 255).astype(np.uint8)


def exposed(panorama: np.ndarray, middle_grey: float) -> Image:
    """The band around the horizon, as an ordinary camera would record it."""
    band = panorama[len(panorama) // 4 : -len(panorama) // 4]
    linear = np.clip(band * (middle_grey / np.median(band)), 0, 1)
    return (255 * linear ** (1 / 2.2)).astype(np.uint8)


def _shrunk(picture: Image, longest_px: int) -> Image:
    scale = min(longest_px / max(picture.shape[:2]), 1)
    size = [max(round(side * scale), 1) for side in picture.shape[1::-1]]
    return cv2.resize(picture, size, interpolation=cv2.INTER_AREA)
