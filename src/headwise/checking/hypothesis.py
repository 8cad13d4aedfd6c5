"""A guess at what is wrong with a rig, and how far-fetched it is."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import cv2
import numpy as np

from headwise.arrays import Floats
from headwise.geometry.camera import Camera

TURN, SHIFT, LAG = "turn", "shift", "lag"
COLUMNS = {TURN: slice(0, 3), SHIFT: slice(3, 6), LAG: slice(6, 7)}
"""Of a stream's errors: a rotation vector and a shift in the world, and seconds of lag."""

AS_GIVEN, INVERTED, POSITION, TRANSPOSED = "as given", "inverted", "position", "transposed"
Y_UP, INVERTED_Y_UP = "y up", "inverted, y up"
_FLIP = np.diag([1.0, -1.0, -1.0])
READINGS: dict[str, Callable[[Floats, Floats], tuple[Floats, Floats]]] = {
    AS_GIVEN: lambda r, t: (r.T, -r.T @ t),
    INVERTED: lambda r, t: (r, t),
    POSITION: lambda r, t: (r.T, t),
    TRANSPOSED: lambda r, t: (r, -r @ t),
    Y_UP: lambda r, t: (r.T @ _FLIP, -r.T @ t),
    INVERTED_Y_UP: lambda r, t: (r @ _FLIP, t),
}
"""What a rotation and a translation may have meant: the optical axes as columns, and a position."""

# Standard deviations on each axis: in a sound rig, and once that kind of error is suspected.
_SOUND = {TURN: np.radians(0.35), SHIFT: 0.012, LAG: 0.015}
_SUSPECT = {TURN: np.radians(12), SHIFT: 0.5, LAG: 3.0}
# Minus the log odds of each assumption.
_SUSPICION_COST, _SLIP_COST, _RARE_READING_COST, _ORBIT_COST = 6.0, 10.0, 4.0, 2.0


@dataclass(frozen=True, eq=False)
class Hypothesis:
    """Stream `i` was filmed by calibrated camera `order[i]`, with `errors[i]`.

    `readings` and `scales` go by calibrated camera. A stream that lags by one second stamps each
    event a second later than the rest do; `stamp_lags` is the part that its stamps give away.
    An `orbiting` stream turns about the world's origin: its rotation alone was written wrongly.
    """

    order: tuple[int, ...]
    readings: tuple[str, ...]
    scales: tuple[float, ...]
    stamp_lags: Floats
    errors: Floats
    suspicions: frozenset[tuple[int, str]] = frozenset()
    orbiting: frozenset[int] = frozenset()

    @classmethod
    def sound(cls, stamp_lags: Floats) -> "Hypothesis":
        count = len(stamp_lags)
        as_given = tuple(range(count)), (AS_GIVEN,) * count, (1.0,) * count
        return cls(*as_given, stamp_lags, np.zeros((count, 7)))

    @property
    def lags(self) -> Floats:
        return self.stamp_lags + self.errors[:, 6]

    @property
    def spreads(self) -> Floats:
        """The standard deviation expected of each of `errors`."""
        spreads = np.empty_like(self.errors)
        for kind, columns in COLUMNS.items():
            spreads[:, columns] = _SOUND[kind]
        for stream, kind in self.suspicions:
            spreads[stream, COLUMNS[kind]] = _SUSPECT[kind]
        return spreads

    @property
    def cost(self) -> float:
        """Minus the log odds against a perfect rig."""
        misplaced = sum(camera != stream for stream, camera in enumerate(self.order))
        slips = len(set(self.readings) - {AS_GIVEN}) + len(set(self.scales) - {1.0})
        rare = len(set(self.readings) - {AS_GIVEN, INVERTED})
        squares = np.square(self.errors / self.spreads).sum() / 2
        assumed = _SLIP_COST * (slips + misplaced / 2) + _RARE_READING_COST * rare
        assumed += _SUSPICION_COST * len(self.suspicions) + _ORBIT_COST * len(self.orbiting)
        return float(assumed + squares)

    @property
    def displaced(self) -> set[int]:
        """The streams whose cameras are suspected of having turned or moved."""
        return {stream for stream, kind in self.suspicions if kind != LAG}

    def size(self, stream: int, kind: str) -> float:
        """Of one error, in radians, metres or seconds."""
        return float(np.linalg.norm(self.errors[stream, COLUMNS[kind]]))

    def poses(self, calibrated: Sequence[Camera]) -> tuple[Floats, Floats]:
        """Each stream's optical axes, as columns, and its position."""
        axes, positions = np.empty((len(self.order), 3, 3)), np.empty((len(self.order), 3))
        for stream, index in enumerate(self.order):
            camera, errors = calibrated[index], self.errors[stream]
            own_axes, position = READINGS[self.readings[index]](camera.rotation, camera.translation)
            turn = cv2.Rodrigues(errors[COLUMNS[TURN]])[0]
            axes[stream] = turn @ own_axes
            position = turn @ position if stream in self.orbiting else position
            positions[stream] = position * self.scales[index] + errors[COLUMNS[SHIFT]]
        return axes, positions

    def plain(self) -> "Hypothesis":
        """Without the errors that even a sound rig has."""
        errors = np.zeros_like(self.errors)
        for stream, kind in self.suspicions:
            errors[stream, COLUMNS[kind]] = self.errors[stream, COLUMNS[kind]]
        return replace(self, errors=errors)

    def suspecting(self, stream: int, kind: str, error: Floats | float) -> "Hypothesis":
        errors = self.errors.copy()
        errors[stream, COLUMNS[kind]] = error
        return replace(self, errors=errors, suspicions=self.suspicions | {(stream, kind)})

    def clearing(self, stream: int, kind: str) -> "Hypothesis":
        cleared = self.suspecting(stream, kind, 0.0)
        orbiting = self.orbiting - {stream} if kind == TURN else self.orbiting
        return replace(cleared, suspicions=self.suspicions - {(stream, kind)}, orbiting=orbiting)
