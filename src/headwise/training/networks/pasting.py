"""Pasting four-channel pictures onto a canvas, scaled and turned."""

import math

import numpy as np

from headwise.arrays import Floats, Image
from headwise.compiled import compiled
from headwise.vision.crops import as_pixels

Point = tuple[float, float]


def paste(
    canvas: Image,
    picture: Image,
    anchor: Point,
    at: Point,
    scale: float,
    clockwise: float = 0.0,
    stretch: float = 1.0,
    tint: tuple[float, float, float] = (1.0, 1.0, 1.0),
) -> None:
    """Put the picture's `anchor` pixel `at` a canvas pixel; beyond the picture its edge repeats.

    `stretch` widens the picture, and mirrors it if negative.
    """
    cos, sin = math.cos(clockwise) / scale, math.sin(clockwise) / scale
    a, b, c, d = cos / stretch, sin / stretch, -sin, cos
    to_picture = (
        *(a, b, anchor[0] - a * at[0] - b * at[1]),
        *(c, d, anchor[1] - c * at[0] - d * at[1]),
    )
    _paste(canvas, as_pixels(picture), np.array(to_picture + tint, np.float32))


@compiled
def _paste(canvas: Image, picture: Image, m: Floats) -> None:
    last_x, last_y = np.float32(picture.shape[1] - 1.001), np.float32(picture.shape[0] - 1.001)
    one, zero = np.float32(1), np.float32(0)
    for row in range(canvas.shape[0]):
        for column in range(canvas.shape[1]):
            x = min(max(m[0] * np.float32(column) + m[1] * np.float32(row) + m[2], zero), last_x)
            y = min(max(m[3] * np.float32(column) + m[4] * np.float32(row) + m[5], zero), last_y)
            j, i = np.uint32(x), np.uint32(y)
            k, n = j + np.uint32(1), i + np.uint32(1)
            if not picture[i, j, 3] | picture[i, k, 3] | picture[n, j, 3] | picture[n, k, 3]:
                continue
            fx, fy = x - np.float32(j), y - np.float32(i)
            a, b, c, d = (one - fx) * (one - fy), fx * (one - fy), (one - fx) * fy, fx * fy
            through = one
            for channel in (3, 0, 1, 2):
                value = a * picture[i, j, channel] + b * picture[i, k, channel]
                value += c * picture[n, j, channel] + d * picture[n, k, channel]
                if channel == 3:
                    through -= value / np.float32(255)
                else:
                    mixed = value * m[6 + channel] + through * canvas[row, column, channel]
                    canvas[row, column, channel] = min(mixed + np.float32(0.5), np.float32(255))
