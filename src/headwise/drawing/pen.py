"""Smooth lines, tints and text at fractional pixel positions."""

import cv2
import numpy as np
from numpy.typing import ArrayLike

from headwise.arrays import Image, Ints
from headwise.drawing.people import Colour

BACKDROP: Colour = (32, 26, 22)
LIGHT: Colour = (235, 228, 222)
MUTED: Colour = (160, 146, 134)

_FRACTION_BITS = 4
_FARTHEST_PX = 30_000  # keeps OpenCV's fixed-point arithmetic from overflowing
_FONT, _CAPITAL_PX = cv2.FONT_HERSHEY_DUPLEX, 22


def _fixed_point(points: ArrayLike) -> Ints:
    bounded = np.clip(np.asarray(points, dtype=float), -_FARTHEST_PX, _FARTHEST_PX)
    return np.ascontiguousarray(np.round(bounded * (1 << _FRACTION_BITS)), dtype=np.int32)


def lines(image: Image, paths: ArrayLike, colour: Colour, thickness: int = 1) -> None:
    """Open paths (paths × points × 2). Those with a point that is not finite are left out."""
    paths = np.asarray(paths, dtype=float)
    drawable = list(_fixed_point(paths[np.isfinite(paths).all(axis=(1, 2))]))
    cv2.polylines(image, drawable, False, colour, thickness, cv2.LINE_AA, _FRACTION_BITS)


def fill(image: Image, polygon: ArrayLike, colour: Colour, opacity: float = 1.0) -> None:
    """A polygon (points × 2), blended within its bounding box alone."""
    polygon = np.asarray(polygon, dtype=float)
    if not np.isfinite(polygon).all():
        return
    size = image.shape[1::-1]
    left, top = np.clip(polygon.min(axis=0) - 2, 0, size).astype(int)
    right, bottom = np.clip(polygon.max(axis=0) + 3, 0, size).astype(int)
    region = image[top:bottom, left:right]
    if region.size:
        painted = region.copy()
        corners = _fixed_point(polygon - (left, top))
        cv2.fillPoly(painted, [corners], colour, cv2.LINE_AA, _FRACTION_BITS)
        region[:] = cv2.addWeighted(painted, opacity, region, 1 - opacity, 0)


def disc(image: Image, centre: ArrayLike, radius: float, colour: Colour) -> None:
    x, y, fixed_radius = _fixed_point(np.append(centre, radius)).tolist()
    cv2.circle(image, (x, y), fixed_radius, colour, cv2.FILLED, cv2.LINE_AA, _FRACTION_BITS)


def text(
    image: Image,
    words: str,
    at: ArrayLike,
    colour: Colour,
    height_px: float = 11,
    anchor: tuple[float, float] = (0.5, 0.5),
    plate: Colour | None = None,
) -> None:
    """Text, kept inside the image, on an optional plate.

    `anchor` is the point of its box that goes at `at`: (0, 0) is top left, (1, 1) bottom right.
    """
    scale, thickness = height_px / _CAPITAL_PX, max(1, round(height_px / 13))
    margin = round(0.3 * height_px)
    width = cv2.getTextSize(words, _FONT, scale, thickness)[0][0]
    box = np.array([width, round(height_px)]) + 2 * margin
    room = np.maximum(np.subtract(image.shape[1::-1], box), 0)
    left, top = np.clip(np.round(np.asarray(at) - box * anchor), 0, room).astype(int).tolist()
    if plate is not None:
        image[top : top + box[1], left : left + box[0]] = plate
    baseline = (left + margin, top + margin + round(height_px) - 1)
    cv2.putText(image, words, baseline, _FONT, scale, colour, thickness, cv2.LINE_AA)
