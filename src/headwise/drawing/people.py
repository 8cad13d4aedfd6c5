"""How a person looks in every picture and marker: a colour and a view frustum."""

import numpy as np

from headwise.arrays import Floats
from headwise.geometry.angles import orientation
from headwise.records import positions

Colour = tuple[int, int, int]
"""Blue, green and red, from 0 to 255."""

# Bright enough for dark text, with neighbours far apart in hue.
_PALETTE_RGB = "#ff6b6b #38bdf8 #fcd34d #4ade80 #c084fc #fb923c #2dd4bf #f9a8d4 #bef264 #8da2fb"
_PALETTE = [bytes.fromhex(code[1:]) for code in _PALETTE_RGB.split()]

_NEAR_M, _FAR_M = 0.12, 0.5  # it starts outside the head, so as not to cover the face
_HALF_WIDTH, _HALF_HEIGHT = np.tan(np.radians([17.0, 12.0]))
_CORNERS = np.array([[1, 1, 1], [1, -1, 1], [1, -1, -1], [1, 1, -1]]) * (
    1,
    _HALF_WIDTH,
    _HALF_HEIGHT,
)


def person_colour(person_id: int) -> Colour:
    """Any ten consecutive ids have different colours."""
    red, green, blue = _PALETTE[int(person_id) % len(_PALETTE)]
    return blue, green, red


def frustum_segments(state_row: np.void) -> Floats:
    """The view frustum of a `HEAD_STATE` row, as 8 × 2 × 3 world points.

    The first four segments run outwards from the face; the rest join their far ends.
    """
    axes = orientation(float(state_row["pan"]), float(np.nan_to_num(state_row["tilt"])))
    centre, corners = positions(np.asarray(state_row)), _CORNERS @ axes.T
    near, far = centre + _NEAR_M * corners, centre + _FAR_M * corners
    return np.stack([np.vstack([near, far]), np.vstack([far, np.roll(far, -1, axis=0)])], axis=1)
