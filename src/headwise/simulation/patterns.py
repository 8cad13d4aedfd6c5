"""Random colours and textures. Colours are blue, green, red, from 0 to 255."""

import colorsys

import cv2
import numpy as np
from numpy.random import Generator
from numpy.typing import ArrayLike

from headwise.arrays import Bools, Floats


def ramp(value: ArrayLike, start: ArrayLike, end: ArrayLike) -> Floats:
    """0 at `start` and before, 1 at `end` and beyond, smooth between."""
    share = np.clip((np.asarray(value) - start) / (np.asarray(end) - start), 0, 1)
    return share * share * (3 - 2 * share)


def paint(texture: Floats, colour: ArrayLike, cover: Floats | Bools) -> None:
    """Blend a colour, or another texture, into `texture` where `cover` nears 1."""
    texture += (np.asarray(colour, np.float32) - texture) * cover[..., None].astype(np.float32)


def noise(rng: Generator, shape: tuple[int, ...], cells: tuple[int, int]) -> Floats:
    """A smooth field of about unit spread, with `cells` independent rows and columns."""
    coarse = rng.standard_normal(cells, dtype=np.float32)
    return cv2.resize(coarse, (shape[1], shape[0]), interpolation=cv2.INTER_CUBIC)


def any_colour(rng: Generator) -> Floats:
    """A colour of clothes or things: often dark or drab, sometimes bright."""
    saturation = rng.uniform(0, 0.2) if rng.random() < 0.4 else rng.uniform(0.2, 0.95)
    brightness = rng.uniform(0.06, 0.25) if rng.random() < 0.25 else rng.uniform(0.25, 0.95)
    hue = rng.uniform(0.02, 0.13) if rng.random() < 0.2 else rng.random()
    return np.array(colorsys.hsv_to_rgb(hue, saturation, brightness), np.float32)[::-1] * 255


def clutter(rng: Generator, height: int, width: int, shapes: int | np.integer) -> Floats:
    """Overlapping boxes, discs and lines of all sizes, like shelves and posters seen from afar."""
    palette = [any_colour(rng) for _ in range(rng.integers(3, 9))]
    canvas = np.full((height, width, 3), palette[0], np.uint8)
    sizes = np.sort(max(height, width) * 0.5 * rng.uniform(0.17, 1, shapes) ** 2.2)[::-1]
    for size in sizes:
        colour = (palette[rng.integers(len(palette))] * rng.uniform(0.5, 1.25)).tolist()
        centre = rng.uniform((0, 0), (width, height))
        half = size * rng.uniform(0.15, 0.7, 2) + 1
        start, end = (centre - half).astype(int).tolist(), (centre + half).astype(int).tolist()
        kind = rng.random()
        if kind < 0.55:
            cv2.rectangle(canvas, start, end, colour, -1 if rng.random() < 0.8 else 2)
        elif kind < 0.8:
            outline = (centre.tolist(), (2 * half).tolist(), rng.uniform(0, 180))
            cv2.ellipse(canvas, outline, colour, -1, cv2.LINE_AA)
        else:
            end = (centre + rng.normal(0, 2 * size, 2)).astype(int).tolist()
            cv2.line(canvas, start, end, colour, int(rng.integers(1, 4)), cv2.LINE_AA)
    return canvas.astype(np.float32) * (1 + 0.12 * noise(rng, canvas.shape, (6, 6)))[..., None]


def material(rng: Generator, colour: Floats, height: int, width: int) -> Floats:
    """Cloth, wood or tiles: a colour with folds or grain, and at times stripes, checks or print."""
    texture = np.full((height, width, 3), colour, np.float32)
    rows, columns = np.indices((height, width), dtype=np.float32)
    kind, pitch = rng.random(), rng.uniform(0.4, 1.6)
    other = any_colour(rng) if rng.random() < 0.5 else colour * rng.uniform(0.5, 1.3)
    if kind < 0.2:
        paint(texture, other, 0.7 * ramp(np.sin(rows * pitch), -0.2, 0.5))
    if 0.12 < kind < 0.28:
        paint(texture, other, 0.6 * ramp(np.sin(columns * pitch), -0.2, 0.5))
    if kind > 0.9:
        texture = clutter(rng, height, width, 40)
    folds = noise(rng, texture.shape, (int(rng.integers(3, 14)), int(rng.integers(3, 20))))
    return texture * (1 + rng.uniform(0.02, 0.11) * folds)[..., None]
