"""Upright crops around points in space, sampled through the lens."""

import math

import numpy as np

from headwise.arrays import Floats, Image
from headwise.compiled import compiled
from headwise.geometry.camera import Camera
from headwise.geometry.projection import project_point

_MAX_TAPS = 4  # per side of an output pixel; bounds the cost of a head that fills the picture


def upright_crops(
    image: Image, camera: Camera, centres: Floats, axes: Floats, window_m: float, side_px: int
) -> Image:
    """Square pictures of the planes that `axes` (from `view_axes`) span around `centres`.

    Beyond the image, its edge pixels repeat.
    """
    crops = np.zeros((len(centres), side_px, side_px, 3), np.uint8)
    steps = np.ascontiguousarray(axes[:, :2] * (window_m / side_px))
    _sample(as_pixels(image), camera.packed, np.array(centres, float, order="C"), steps, crops)
    return crops


def as_pixels(image: Image) -> Image:
    """A contiguous, read-only view, so that compiled code meets one array type from any source."""
    view = np.ascontiguousarray(image).view()
    view.flags.writeable = False
    return view


@compiled
def _sample(image: Image, camera: Floats, centres: Floats, steps: Floats, crops: Image) -> None:
    side = crops.shape[1]
    last_column, last_row = image.shape[1] - 1.001, image.shape[0] - 1.001
    pixels, stride = image.reshape(-1), np.uint64(3 * image.shape[1])
    one, two, three = np.uint64(1), np.uint64(2), np.uint64(3)
    corners = np.empty((side + 1, side + 1, 2), np.float32)
    for n in range(len(centres)):
        for i in range(side + 1):
            for j in range(side + 1):
                right, up = j - side / 2, side / 2 - i
                corners[i, j, 0], corners[i, j, 1], _ = project_point(
                    camera,
                    centres[n, 0] + right * steps[n, 0, 0] + up * steps[n, 1, 0],
                    centres[n, 1] + right * steps[n, 0, 1] + up * steps[n, 1, 1],
                    centres[n, 2] + right * steps[n, 0, 2] + up * steps[n, 1, 2],
                )
        for i in range(side):
            for j in range(side):
                u, v = corners[i, j, 0], corners[i, j, 1]
                across_u, across_v = corners[i, j + 1, 0] - u, corners[i, j + 1, 1] - v
                down_u, down_v = corners[i + 1, j, 0] - u, corners[i + 1, j, 1] - v
                if math.isnan(across_u + down_u):
                    continue
                # A bilinear tap averages about one and a half source pixels each way.
                span = math.sqrt(across_u * across_u + across_v * across_v)
                taps = min(int(span / 1.5) + 1, _MAX_TAPS)
                blue = green = red = 0.0
                for a in range(taps):
                    for b in range(taps):
                        p, q = (b + 0.5) / taps, (a + 0.5) / taps
                        x = min(max(u + p * across_u + q * down_u, 0.0), last_column)
                        y = min(max(v + p * across_v + q * down_v, 0.0), last_row)
                        fx, fy = x - int(x), y - int(y)
                        at = np.uint64(y) * stride + np.uint64(x) * three
                        for offset, weight in (
                            (at, (1 - fx) * (1 - fy)),
                            (at + three, fx * (1 - fy)),
                            (at + stride, (1 - fx) * fy),
                            (at + stride + three, fx * fy),
                        ):
                            blue += weight * pixels[offset]
                            green += weight * pixels[offset + one]
                            red += weight * pixels[offset + two]
                share = 1 / (taps * taps)
                crops[n, i, j, 0] = blue * share + 0.5
                crops[n, i, j, 1] = green * share + 0.5
                crops[n, i, j, 2] = red * share + 0.5
