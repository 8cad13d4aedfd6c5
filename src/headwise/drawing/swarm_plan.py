"""The swarm from above, centred on the operator, with a line of figures for each drone."""

import math
from collections.abc import Sequence

import numpy as np

from headwise.arrays import Floats, Image
from headwise.drawing import pen
from headwise.drawing.people import Colour, person_colour
from headwise.face.swarm_tables import SwarmState, spreads
from headwise.face.tables import DEVIATIONS_90
from headwise.geometry.angles import direction
from headwise.records import NANOSECONDS

BEST: Colour = (128, 222, 74)
TOO_CLOSE: Colour = (60, 146, 251)
OPERATOR_COLOUR = person_colour(1)

_FLOOR: Colour = (46, 38, 32)
_RING: Colour = (82, 70, 60)
_CIRCLE = direction(np.linspace(0, 2 * np.pi, 97))[:, :2]
_LEAST_REACH_M, _MAX_RINGS = 2.4, 8
_LINE_PX, _MAX_LINES, _CAPTION_PX = 24, 8, 22
_COLUMNS = {"angle": 0.34, "range": 0.48, "height": 0.63}  # right edges, as shares of the width
_KEPT_NS = NANOSECONDS * 0.3
_GAZE_M, _GAZE_HALF_ANGLE = 1.0, np.radians(17)


def drone_colour(row: np.void, best: str) -> Colour:
    """Green for the best view, and grey for a drone that only the others' views place."""
    return BEST if row["drone"] == best else pen.LIGHT if row["face_id"] else pen.MUTED


class SwarmPlan:
    """With a fused head, the world stands still and the operator turns. Else the nose points up."""

    def __init__(self, drones: Sequence[str], safe_m: float, width: int, height: int) -> None:
        self._listed, self._safe_m, self._size = drones[:_MAX_LINES], safe_m, (width, height)
        self._table_top = height - _LINE_PX * (len(self._listed) + 1) - 8
        self._centre = np.array([width, self._table_top + _CAPTION_PX]) / 2
        self._rows: dict[str, tuple[np.void, float]] = {}  # each with the nose's way at its time
        self._first_pan: float | None = None
        self._nose = np.pi / 2
        self._show(_LEAST_REACH_M)

    def draw(self, state: SwarmState) -> Image:
        """A drone with no new row keeps its last one for a moment."""
        for pan in state.operator.rows["pan"].tolist():
            self._first_pan = pan if self._first_pan is None else self._first_pan
            self._nose = np.pi / 2 + pan - self._first_pan
        self._rows.update({row["drone"]: (row, self._nose) for row in state.drones.rows})
        for drone, (row, _) in list(self._rows.items()):
            if abs(row["stamp_ns"] - state.drones.stamp_ns) > _KEPT_NS:
                del self._rows[drone]
        farthest_m = max((row["range"] for row, _ in self._rows.values()), default=0)
        if farthest_m > self._reach_m - 0.2:
            self._show(math.ceil(farthest_m) + 0.4)

        canvas = self._background.copy()
        for row, nose in self._rows.values():
            self._draw_drone(canvas, row, nose, drone_colour(row, state.best))
        if self._rows:
            self._draw_operator(canvas)
        self._draw_table(canvas, state.best)
        return canvas

    def _pixels(self, points: Floats) -> Floats:
        return self._centre + points[..., :2] * (1, -1) * self._px_per_m

    def _show(self, reach_m: float) -> None:
        self._reach_m = reach_m
        self._px_per_m = min(self._centre[0], self._centre[1] - _CAPTION_PX) / reach_m
        plan = self._background = np.full((*self._size[::-1], 3), _FLOOR, np.uint8)
        pen.fill(plan, self._pixels(self._safe_m * _CIRCLE), TOO_CLOSE, 0.07)
        step_m = math.ceil(reach_m / _MAX_RINGS)
        for radius in range(step_m, int(reach_m) + 1, step_m):
            pen.lines(plan, [self._pixels(radius * _CIRCLE)], _RING)
            pen.text(
                plan,
                f"{radius} m",
                self._pixels(np.array([0, -radius])),
                pen.MUTED,
                anchor=(0.5, 1),
            )
        plan[self._table_top :] = pen.BACKDROP
        self._draw_line(plan, 0, "", list(_COLUMNS), pen.MUTED)

    def _draw_operator(self, canvas: Image) -> None:
        arc = _GAZE_M * direction(self._nose + np.linspace(-1, 1, 9) * _GAZE_HALF_ANGLE)
        pen.fill(canvas, self._pixels(np.vstack([np.zeros(3), arc])), OPERATOR_COLOUR, 0.35)
        pen.lines(canvas, [self._pixels(np.stack([np.zeros(3), arc[4]]))], OPERATOR_COLOUR, 2)
        pen.disc(canvas, self._centre, 14, _FLOOR)
        pen.disc(canvas, self._centre, 12, OPERATOR_COLOUR)

    def _draw_drone(self, canvas: Image, row: np.void, nose: float, colour: Colour) -> None:
        bearing, level_m = nose + row["angle"], np.hypot(row["x"], row["y"])
        spot = self._pixels(level_m * direction(bearing))
        # The 90% intervals of angle and range.
        turn, reach_m, _ = np.nan_to_num(DEVIATIONS_90 * spreads(np.asarray(row)))
        outline = (level_m + reach_m * _CIRCLE[:, :1]) * direction(bearing + turn * _CIRCLE[:, 1])
        pen.fill(canvas, self._pixels(outline), colour, 0.25)
        if row["face_id"]:
            pen.lines(canvas, [[self._centre, spot]], colour)
        rotors = spot + 13 * direction(np.pi / 4 - bearing + np.arange(4) * np.pi / 2)[:, :2]
        pen.lines(canvas, [rotors[::2], rotors[1::2]], colour, 2)
        for rotor in rotors:
            pen.disc(canvas, rotor, 8, TOO_CLOSE if row["too_close"] else colour)
            pen.disc(canvas, rotor, 6, _FLOOR)
        pen.disc(canvas, spot, 5, colour)
        side = -31 if spot[1] < self._centre[1] else 31
        pen.text(canvas, row["drone"], np.add(spot, (0, side)), colour, 12)

    def _draw_table(self, canvas: Image, best: str) -> None:
        for line, drone in enumerate(self._listed, start=1):
            if drone not in self._rows:
                self._draw_line(canvas, line, drone, ["-"] * len(_COLUMNS), pen.MUTED)
                continue
            row = self._rows[drone][0]
            cells = [
                f"{math.degrees(row['angle']):+.0f} deg",
                f"{row['range']:.2f} m",
                f"{row['height']:+.2f} m",
            ]
            colour = drone_colour(row, best)
            y = self._draw_line(canvas, line, drone, cells, colour)
            note = "best view" if drone == best else "" if row["face_id"] else "no face"
            pen.text(canvas, note, (0.66 * self._size[0], y), colour, 12, (0, 0.5))
            if row["too_close"]:
                pen.text(canvas, "too close", (self._size[0] - 8, y), TOO_CLOSE, 12, (1, 0.5))

    def _draw_line(
        self, canvas: Image, line: int, name: str, cells: Sequence[str], colour: Colour
    ) -> float:
        y = self._table_top + 4 + (line + 0.5) * _LINE_PX
        pen.text(canvas, name[-14:], (8, y), colour, 12, (0, 0.5))
        for cell, share in zip(cells, _COLUMNS.values(), strict=True):
            pen.text(canvas, cell, (share * self._size[0], y), colour, 12, (1, 0.5))
        return y
