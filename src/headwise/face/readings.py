"""What one look at a region of the image finds. Points are in the optical frame, in metres."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Protocol

import numpy as np
from numpy.typing import ArrayLike

from headwise.arrays import Bools, Floats
from headwise.face.tables import FACE_SCORE
from headwise.geometry.camera import Camera
from headwise.geometry.sightlines import view_axes
from headwise.records import set_positions
from headwise.vision.sightings import View

HEAD_RADIUS_M = 0.1
FACE_WIDTH_M = 0.15
FACE_AHEAD_M, FACE_BELOW_M = 0.05, 0.025  # the middle of the face, from that of the head
EVEN_CHANCE = 0.5
_ANY_UP = np.array([0.0, -1.0, 0.0])
_HEAD_BOUNDS_M = 0.14 * np.array([(-1, -1), (-1, 1), (1, -1), (1, 1)])
_MIDDLE_AND_SIDES = np.array([0.0, -1.0, 1.0])[:, None, None]
_UNSCORED = np.array(
    tuple(0 if name == "id" else np.nan for name in FACE_SCORE.names or ()), FACE_SCORE
)


@dataclass(frozen=True, eq=False)
class Reading:
    """A head that may be there."""

    head: Floats  # its centre, if it is of average size
    noise: Floats  # the covariance of its bearing, elevation and log range
    facing: Floats  # a unit vector out of its face
    presence: float
    shows_face: bool  # rather than the back of the head
    scores: Mapping[str, ArrayLike]  # the columns of `FACE_SCORE` that its reader fills

    @property
    def range(self) -> float:
        return math.hypot(*self.head.tolist())


class Reader(Protocol):
    def __call__(self, view: View, guesses: Floats) -> list[Reading]:
        """One reading for each guessed head (N × 3)."""

    def glance(self, view: View, guess: Floats, last: Reading) -> Reading | None:
        """A cheaper reading of a head that was read in full just now, if one will do."""


def heads_of(readings: list[Reading]) -> Floats:
    return np.array([reading.head for reading in readings]).reshape(-1, 3)


def score_rows(readings: list[Reading]) -> np.ndarray:
    """`FACE_SCORE` rows with all that readings know: no id, age or box."""
    rows = _UNSCORED.repeat(len(readings))
    set_positions(rows, heads_of(readings))
    for row, reading in zip(rows, readings, strict=True):
        for name, value in {"presence": reading.presence, **reading.scores}.items():
            row[name] = value
    return rows


def face_boxes(camera: Camera, heads: Floats, facing: Floats, up: Floats) -> Floats:
    """Rows of centre column, centre row and width in pixels, from the camera's world frame."""
    centres = heads + FACE_AHEAD_M * facing - FACE_BELOW_M * up
    half = FACE_WIDTH_M / 2 * view_axes(camera.position, centres, up)[:, 0]
    middle, left, right = camera.project(centres + _MIDDLE_AND_SIDES * half)
    return np.concatenate([middle, np.hypot(*(right - left).T)[:, None]], axis=1)


def within_lens(camera: Camera, heads: Floats) -> Floats:
    """The heads that lie wholly within the lens's field, which may be wider than the image."""
    sides = view_axes(camera.position, heads, _ANY_UP)[:, :2]
    outline = heads[:, None] + _HEAD_BOUNDS_M @ sides
    return heads[np.isfinite(camera.project(outline)).all(axis=(1, 2))]


def covers(heads: Floats, points: Floats) -> Bools:
    """Whether each of N heads, as the camera sees it, covers each of M points (N × M)."""
    ranges = np.linalg.norm(heads, axis=1, keepdims=True)
    cosines = (heads / ranges) @ points.T / np.linalg.norm(points, axis=1)
    return cosines > ranges / np.hypot(ranges, HEAD_RADIUS_M)
