"""The z-up frame that stages work in, and the way back to the calibration's own frame."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from headwise.arrays import Floats
from headwise.errors import InputError
from headwise.records import Table

UP_HELP = "Which way is up in the calibration: auto, an axis such as -y, or three numbers x,y,z."

ASSUMED, GIVEN = "as assumed", "as given"
BY_MOUNTS, BY_PEOPLE = "judging by how the cameras are mounted", "judging by the people"
BY_MODEL = "as when the model was trained"

_AXES = {
    f"{sign}{name}": unit * float(f"{sign}1") + 0.0
    for sign in "+-"
    for name, unit in zip("xyz", np.eye(3), strict=True)
}


@dataclass(frozen=True)
class Level:
    """`up` is a unit vector of the calibration's frame, and the floor is `floor` metres along it.

    "In" is from the calibration's frame to the level one, and "out" is back. Pan and tilt are
    always about `up`, so they need no conversion.
    """

    up: tuple[float, float, float] = (0.0, 0.0, 1.0)
    floor: float = 0.0
    source: str = ASSUMED

    @cached_property
    def axes(self) -> Floats:
        """Rows pan's zero, left of that, and up."""
        return axes_about(np.array(self.up))

    @property
    def zero(self) -> Floats:
        """The direction of pan 0 in the calibration's frame."""
        return self.axes[0]

    @property
    def is_identity(self) -> bool:
        return self.up == (0, 0, 1) and not self.floor

    def describe(self) -> str:
        """One line for the user; empty where the calibration is z-up."""
        if self.is_identity:
            return ""
        return (
            f"up is {spell_direction(self.axes[2])} in the calibration's frame, {self.source}; "
            f"positions stay in that frame, and pan runs counter-clockwise about up from "
            f"{spell_direction(self.zero)}; to choose up yourself, set `up` to an axis such as -y, "
            "or to x,y,z"
        )

    def points_in(self, points: Floats) -> Floats:
        return points @ self.axes.T - (0, 0, self.floor)

    def points_out(self, points: Floats) -> Floats:
        return np.add(points, (0, 0, self.floor)) @ self.axes

    def pose_in(self, axes: Floats, position: Floats) -> tuple[Floats, Floats]:
        """The columns of `axes` are a body's own axes."""
        return self.axes @ axes, self.points_in(position)

    def pose_out(self, axes: Floats, position: Floats) -> tuple[Floats, Floats]:
        return self.axes.T @ axes, self.points_out(position)

    def table_in(self, table: Table) -> Table:
        """With its positions, and any velocities and facing vectors, in the level frame."""
        return self._converted(table, self.points_in, self.axes.T)

    def table_out(self, table: Table) -> Table:
        return self._converted(table, self.points_out, self.axes)

    def _converted(self, table: Table, move: Callable[[Floats], Floats], turn: Floats) -> Table:
        if self.is_identity:
            return table
        rows, names = table.rows.copy(), table.rows.dtype.names or ()
        for columns, convert in ((("x", "y", "z"), move), (("vx", "vy", "vz"), lambda v: v @ turn)):
            if columns[0] in names:
                vectors = convert(np.stack([rows[name] for name in columns], axis=-1))
                for name, values in zip(columns, vectors.T, strict=True):
                    rows[name] = values
        if "facing" in names:
            rows["facing"] = (rows["facing"].reshape(-1, 3) @ turn).reshape(rows["facing"].shape)
        return Table(table.stamp_ns, rows)


def axes_about(up: Floats) -> Floats:
    """Rows pan's zero, left of that, and up. The zero is x made level, or y where x is steep."""
    axis = np.eye(3)[0 if abs(up[0]) < 0.7 else 1]
    zero = axis - (axis @ up) * up
    zero /= np.linalg.norm(zero)
    return np.stack([zero, np.cross(up, zero), up])


def parse_up(text: str) -> Floats:
    """The unit vector of an axis such as `-y`, or of three numbers."""
    spelt = text.strip().lower().replace("\N{MINUS SIGN}", "-")
    if (axis := _AXES.get(spelt, _AXES.get(f"+{spelt}"))) is not None:
        return axis
    try:
        vector = np.array(re.split(r"[,;\s]+", spelt.strip("[]() ")), dtype=float).reshape(3)
    except ValueError:
        vector = np.zeros(3)
    if not 1e-6 < np.abs(vector).max() < 1e6:
        raise InputError(f"up is {text!r}; give auto, an axis such as -y, or three numbers x,y,z")
    length = np.linalg.norm(vector)
    return vector if abs(length - 1) < 1e-12 else vector / length  # a saved one stays exact


def spell_direction(vector: Floats) -> str:
    """As `parse_up` reads it."""
    named = (name for name, axis in _AXES.items() if np.allclose(axis, vector, atol=1e-6))
    return next(named, ",".join(f"{round(value, 3) + 0.0:g}" for value in vector.tolist()))
