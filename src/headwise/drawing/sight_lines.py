"""Who looks at whom, and who talks with whom, over a view or the floor plan."""

from collections.abc import Callable

import cv2
import numpy as np

from headwise.arrays import Floats, Image
from headwise.drawing import pen
from headwise.drawing.people import person_colour
from headwise.geometry.angles import direction
from headwise.geometry.rig import Rig
from headwise.records import positions
from headwise.room.attention import group_members, sight_lines

_DASH_M, _CLEARANCE_M, _GROUP_MARGIN_M = 0.09, 0.16, 0.3

ToPixels = Callable[[Floats], Floats]


def draw_sight_lines(
    canvas: Image, pixels: ToPixels, states: np.ndarray, attention: np.ndarray, rig: Rig
) -> None:
    """A dashed line in the looker's colour; a mutual look is solid and white."""
    for row, (start, end) in sight_lines(states, attention, rig):
        length = float(np.linalg.norm(end - start))
        steps = np.arange(_CLEARANCE_M, min(length, 30) - _CLEARANCE_M, _DASH_M)
        path = pixels(start + np.outer(steps / length, end - start))
        if row["mutual"]:
            pen.lines(canvas, path[None], pen.LIGHT, 2)
        else:
            pen.lines(
                canvas, path[: len(path) // 2 * 2].reshape(-1, 2, 2), person_colour(row["id"]), 2
            )


def draw_groups(canvas: Image, pixels: ToPixels, states: np.ndarray, attention: np.ndarray) -> None:
    """A pale patch of floor under each conversation."""
    margin = _GROUP_MARGIN_M * direction(np.linspace(0, 2 * np.pi, 24))
    for members in group_members(attention):
        spots = positions(states[np.isin(states["id"], members)])
        if len(spots):
            outline = pixels(spots[:, None] + margin).reshape(-1, 2).astype(np.float32)
            pen.fill(canvas, cv2.convexHull(outline)[:, 0], pen.LIGHT, 0.13)
