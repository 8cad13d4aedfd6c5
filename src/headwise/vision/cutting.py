"""Cutting a scaled and perhaps turned rectangle out of an image."""

import cv2
import numpy as np

from headwise.arrays import Floats, Image


def cut(
    image: Image, to_image: Floats, size: tuple[int, int], interpolation: int, border: int
) -> Image:
    """`to_image` (2 × 3) takes the cut's pixels to the image's. The modes are OpenCV's.

    An upright cut is placed to within a pixel of the image, which is several times quicker.
    """
    (step, skew, x), (_, _, y) = to_image.tolist()
    if step > 0 and not skew:
        left, right, columns = _span(x, step, size[0], image.shape[1])
        top, bottom, rows = _span(y, step, size[1], image.shape[0])
        inner = size[0] - left - right, size[1] - top - bottom
        if min(inner) > 0 and np.size(part := image[rows, columns]):
            part = cv2.resize(part, inner, interpolation=interpolation)
            return cv2.copyMakeBorder(part, top, bottom, left, right, border)
    flags = interpolation | cv2.WARP_INVERSE_MAP
    return cv2.warpAffine(image, to_image, size, flags=flags, borderMode=border)


def halved(picture: Image) -> Image:
    return cv2.resize(picture, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)


def _span(first: float, step: float, count: int, length: int) -> tuple[int, int, slice]:
    """Along one axis: the cut's pixels before and after the image, and the image's between."""
    start = first + 0.5 - step / 2  # of the cut's edge, from the image's
    before = max(round(-start / step), 0)
    after = max(round((start + count * step - length) / step), 0)
    edges = (max(round(start + pixels * step), 0) for pixels in (before, count - after))
    return before, after, slice(*edges)
