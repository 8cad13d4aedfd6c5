"""Where in a room a rig can place a head."""

from dataclasses import dataclass

import numpy as np

from headwise.arrays import Floats
from headwise.errors import InputError
from headwise.geometry.aim import NEAREST_M, aim_point
from headwise.geometry.level import ASSUMED
from headwise.geometry.rig import MIN_CAMERAS, Rig
from headwise.geometry.upright import require_z_up

STANDING_HEAD_M = 1.6
_GRID_STEPS = 61


@dataclass(frozen=True, eq=False)
class Coverage:
    """Points of a level grid at head height that at least two cameras see."""

    points: Floats
    step_m: float

    @property
    def floor_z(self) -> float:
        return float(self.points[0, 2] - STANDING_HEAD_M)

    @property
    def bounds(self) -> Floats:
        """The lowest and highest x and y, 2 × 2."""
        flat = self.points[:, :2]
        return np.stack([flat.min(axis=0) - self.step_m / 2, flat.max(axis=0) + self.step_m / 2])


def coverage(rig: Rig) -> Coverage:
    """The covered floor around the point that the cameras aim at.

    The floor is at z = 0, unless the cameras see far more at the height that they aim at.
    """
    if rig.level.source == ASSUMED:
        require_z_up(rig.cameras)
    focus = aim_point(rig.cameras)
    radius = max(np.linalg.norm((rig.positions - focus)[:, :2], axis=1).max(), 1.0)
    x, y = np.meshgrid(*[np.linspace(-radius, radius, _GRID_STEPS)] * 2)
    disc = np.column_stack([x.ravel(), y.ravel()])[np.hypot(x, y).ravel() <= radius] + focus[:2]
    # Cameras hang on walls, so the room ends about where they and their opposites are.
    reach = np.maximum(np.abs(rig.positions - focus)[:, :2].max(axis=0), radius / 2)
    disc = disc[np.all(np.abs(disc - focus[:2]) <= reach, axis=1)]

    def seen_at(height: float) -> Floats:
        points = np.column_stack([disc, np.full(len(disc), height)])
        nearest = np.linalg.norm(points[:, None] - rig.positions, axis=-1).min(axis=1)
        return points[(rig.view_count(points) >= MIN_CAMERAS) & (nearest > NEAREST_M)]

    standing, aimed = seen_at(STANDING_HEAD_M), seen_at(focus[2])
    points = standing if len(standing) > 0.25 * len(aimed) else aimed
    if not len(points):
        raise InputError(
            "no spot is seen by two cameras; check that the calibration's poses go from the "
            "world to each camera, in metres"
        )
    return Coverage(points, 2 * radius / (_GRID_STEPS - 1))
