"""Upright crops around points in space, sampled through the lens."""

import math

import cv2
import numpy as np

from headwise.arrays import Floats, Image, Ints
from headwise.compiled import compiled
from headwise.geometry.camera import Camera
from headwise.geometry.projection import project_point

_TAP_PX = 1.5  # a bilinear tap averages about so many source pixels each way
_MAX_TAPS = 3  # per side of an output pixel; bounds the cost of a head that fills the picture
_SLIGHT_PERSPECTIVE, _MAX_PERSPECTIVE = 0.04, 100.0  # the first moves an outline by 0.2 px
_WARP = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP


def upright_crops(
    image: Image, camera: Camera, centres: Floats, axes: Floats, window_m: float, side_px: int
) -> Image:
    """Square pictures of the planes that `axes` (from `view_axes`) span around `centres`.

    Beyond the image, its edge pixels repeat. A crop that the lens cannot reach is black.
    """
    crops = np.zeros((len(centres), side_px, side_px, 3), np.uint8)
    sides = np.ascontiguousarray(axes[:, :2] * window_m)
    warps, taps = _warps(camera.packed, np.array(centres, float, order="C"), sides, side_px)
    for crop, warp, count in zip(crops, warps, taps.tolist(), strict=True):
        if count:
            size = (count * side_px,) * 2
            if warp[2, 0] or warp[2, 1]:
                fine = cv2.warpPerspective(image, warp, size, None, _WARP, cv2.BORDER_REPLICATE)
            else:
                fine = cv2.warpAffine(image, warp[:2], size, None, _WARP, cv2.BORDER_REPLICATE)
            cv2.resize(fine, (side_px, side_px), crop, interpolation=cv2.INTER_AREA)
    return crops


def as_pixels(image: Image) -> Image:
    """A contiguous, read-only view, so that compiled code meets one array type from any source."""
    view = np.ascontiguousarray(image).view()
    view.flags.writeable = False
    return view


@compiled
def _warps(camera: Floats, centres: Floats, sides: Floats, side_px: int) -> tuple[Floats, Ints]:
    """For each crop, how many times finer to sample it, and the homography from those pixels.

    Across one head a lens is as good as projective. The homography is exact at the corners of
    the crop's middle half, where the head's outline is.
    """
    warps, taps = np.zeros((len(centres), 3, 3)), np.zeros(len(centres), np.int64)
    x, y = np.empty(4), np.empty(4)
    for n in range(len(centres)):
        for k, (right, up) in enumerate(
            ((-0.25, 0.25), (0.25, 0.25), (0.25, -0.25), (-0.25, -0.25))
        ):
            x[k], y[k], _ = project_point(
                camera,
                centres[n, 0] + right * sides[n, 0, 0] + up * sides[n, 1, 0],
                centres[n, 1] + right * sides[n, 0, 1] + up * sides[n, 1, 1],
                centres[n, 2] + right * sides[n, 0, 2] + up * sides[n, 1, 2],
            )
        # The unit square onto the quadrilateral (Heckbert, 1989).
        skew_x, skew_y = x[0] - x[1] + x[2] - x[3], y[0] - y[1] + y[2] - y[3]
        area = (x[1] - x[2]) * (y[3] - y[2]) - (x[3] - x[2]) * (y[1] - y[2])
        g = (skew_x * (y[3] - y[2]) - skew_y * (x[3] - x[2])) / area
        h = (skew_y * (x[1] - x[2]) - skew_x * (y[1] - y[2])) / area
        if not abs(g + h) < _MAX_PERSPECTIVE:
            continue
        if abs(g) + abs(h) < _SLIGHT_PERSPECTIVE:  # the nearest parallelogram warps faster
            for k in range(4):
                x[k] -= (1 - 2 * (k % 2)) * skew_x / 4
                y[k] -= (1 - 2 * (k % 2)) * skew_y / 4
            g = h = 0.0
        taps[n] = min(int(2 * math.sqrt(abs(area)) / side_px / _TAP_PX) + 1, _MAX_TAPS)
        step = 2 / (taps[n] * side_px)
        for row, (a, b, c) in enumerate(
            (
                (x[1] * (1 + g) - x[0], x[3] * (1 + h) - x[0], x[0]),
                (y[1] * (1 + g) - y[0], y[3] * (1 + h) - y[0], y[0]),
                (g, h, 1.0),
            )
        ):
            warps[n, row, 0], warps[n, row, 1] = a * step, b * step
            warps[n, row, 2] = c + (a + b) * (step - 1) / 2
    return warps, taps
