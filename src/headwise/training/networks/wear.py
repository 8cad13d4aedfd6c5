"""What cheap cameras, bad light and privacy filters do to a training picture."""

import math
from random import Random

import cv2
import numpy as np

from headwise.arrays import Floats, Image
from headwise.compiled import compiled

_GRAIN = np.random.default_rng(0).standard_normal(1 << 18, dtype=np.float32)


def worn(rng: Random, picture: Image, lowest_resolution: float) -> Image:
    """The picture as some camera with down to `lowest_resolution` of its pixels might give it."""
    size = picture.shape[1::-1]
    if rng.random() < 0.45:
        share = rng.uniform(lowest_resolution, 1)
        small = (round(size[0] * share), round(size[1] * share))
        picture = cv2.resize(picture, small, interpolation=cv2.INTER_LINEAR)
    softness = rng.random()
    if softness < 0.45:
        spread = rng.uniform(0.35, 1.15 if len(picture) > 0.65 * size[1] else 0.7)
        smear = spread * (2 if softness < 0.04 else 1)  # motion is mostly sideways
        picture = cv2.GaussianBlur(picture, (7, 5), smear, sigmaY=spread)
    elif softness > 0.9:
        picture = cv2.addWeighted(picture, 1.6, cv2.blur(picture, (3, 3)), -0.6, 0)
    exposure = rng.lognormvariate(0.08, 0.2) if rng.random() < 0.91 else rng.uniform(0.25, 0.7)
    saturation = rng.uniform(0.45, 1.35) if rng.random() < 0.95 else 0.0
    warmth, green = rng.gauss(0, 0.08), rng.gauss(0, 0.03)
    gains = [exposure * (1 + cast * (saturation > 0)) for cast in (-warmth, green, warmth)]
    tone = [rng.lognormvariate(-0.07, 0.17), rng.gauss(1, 7), saturation, 6 * rng.random() ** 2]
    _expose(picture, np.array(gains + tone, np.float32), _GRAIN[rng.randrange(1 << 17) :])
    if rng.random() < 0.4:
        quality = [cv2.IMWRITE_JPEG_QUALITY, rng.randrange(35, 95)]
        picture = cv2.imdecode(cv2.imencode(".jpg", picture, quality)[1], cv2.IMREAD_COLOR)
    return cv2.resize(picture, size, interpolation=cv2.INTER_LINEAR)


def shaded(rng: Random, picture: Image) -> Image:
    """Under uneven light, which the simulator's smooth shading lacks."""
    cells, start = rng.randint(2, 9), rng.randrange(1 << 17)
    patches = _GRAIN[start : start + cells**2].reshape(cells, cells) * rng.uniform(0.05, 0.3)
    gains = cv2.resize(np.exp(patches), picture.shape[1::-1], interpolation=cv2.INTER_LINEAR)
    return cv2.multiply(picture, cv2.merge([gains] * 3), dtype=cv2.CV_8U)


def anonymise(rng: Random, picture: Image, face: tuple[float, float], width_px: float) -> None:
    """Pixelate or blur a face in place."""
    half = width_px * rng.uniform(0.4, 0.8)
    left, top = max(round(face[0] - half), 0), max(round(face[1] - half), 0)
    patch = picture[top : max(round(face[1] + half), 0), left : max(round(face[0] + half), 0)]
    if patch.size:
        cells = rng.randint(3, 7)
        coarse = cv2.resize(patch, (cells, cells), interpolation=cv2.INTER_AREA)
        style = cv2.INTER_NEAREST if rng.random() < 0.6 else cv2.INTER_LINEAR
        patch[:] = cv2.resize(coarse, patch.shape[1::-1], interpolation=style)


def cut_off(rng: Random, picture: Image, head: tuple[float, float], head_px: float) -> None:
    """End the image near the head, repeating its last pixels as cropping does."""
    for axis, centre in ((picture.swapaxes(0, 1), head[0]), (picture, head[1])):
        first = math.floor(centre - head_px * rng.uniform(0.35, 1.6))
        last = math.ceil(centre + head_px * rng.uniform(0.55, 2.2))
        if 0 < first < len(axis):
            axis[:first] = axis[first]
        if 0 <= last < len(axis):
            axis[last:] = axis[last]


@compiled
def _expose(picture: Image, settings: Floats, grain: Floats) -> None:
    """Settings: three gains, gamma, black level, saturation and noise."""
    curve = np.empty(256, np.float32)
    for level in range(256):
        curve[level] = 255 * (level / 255) ** settings[3]
    pixels = picture.reshape(-1, 3)
    for i in range(len(pixels)):
        grey = (curve[pixels[i, 0]] + curve[pixels[i, 1]] + curve[pixels[i, 2]]) / np.float32(3)
        for c in range(3):
            value = (grey + (curve[pixels[i, c]] - grey) * settings[5]) * settings[c] + settings[4]
            value += settings[6] * grain[3 * i + c]
            pixels[i, c] = min(max(value, np.float32(0)), np.float32(255))
