"""What a camera's optics and electronics add to a perfect picture."""

from dataclasses import dataclass

import cv2
import numpy as np
from numpy.random import Generator

from headwise.arrays import Floats, Image

_GRAIN_SPREAD = 32.0
_SPARE_GRAIN = 4096


@dataclass(frozen=True)
class Sensor:
    blur_px: float
    noise: float  # grey levels
    gains: tuple[float, float, float]
    gamma: float

    def capture(self, picture: Image, brightness: Floats | float, grain: Image) -> Image:
        """Blur, expose and add `grain`, which has the picture's shape."""
        levels = (np.arange(256)[:, None] / 255) ** self.gamma * 255 * brightness * self.gains
        curve = np.clip(levels, 0, 255).astype(np.uint8)[:, None]
        exposed = cv2.LUT(cv2.GaussianBlur(picture, (5, 5), self.blur_px), curve)
        weight = self.noise / _GRAIN_SPREAD
        return cv2.addWeighted(exposed, 1, grain, weight, -128 * weight)


class Grain:
    """Noise for pictures of up to a given size, drawn once and then shifted, which is cheaper."""

    def __init__(self, rng: Generator, pixels: int) -> None:
        values = rng.standard_normal(3 * pixels + _SPARE_GRAIN, dtype=np.float32)
        self._values = np.clip(128.5 + _GRAIN_SPREAD * values, 0, 255).astype(np.uint8)

    def like(self, picture: Image, rng: Generator) -> Image:
        start = rng.integers(len(self._values) - picture.size)
        return self._values[start : start + picture.size].reshape(picture.shape)


def random_sensor(rng: Generator) -> Sensor:
    blue, green, red = (rng.uniform(0.9, 1.2) * rng.normal(1, (0.04, 0.015, 0.04))).tolist()
    return Sensor(
        rng.uniform(0.45, 0.9), rng.uniform(1.5, 4.5), (blue, green, red), rng.uniform(0.8, 1.05)
    )
