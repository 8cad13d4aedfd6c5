"""The room from above: cameras, targets, people, where they face and where they have been."""

from collections import deque

import numpy as np

from headwise.arrays import Floats, Image
from headwise.drawing import pen
from headwise.drawing.people import Colour, person_colour
from headwise.drawing.sight_lines import draw_groups, draw_sight_lines
from headwise.geometry.angles import direction, pan_and_tilt
from headwise.geometry.camera import Camera
from headwise.geometry.level import spell_direction
from headwise.geometry.rig import Rig
from headwise.geometry.triangulation import triangulate
from headwise.records import Table, positions

_FLOOR: Colour = (46, 38, 32)
_GRID: Colour = (66, 56, 48)
_BORDER_M = 0.7
_TRAIL_S, _MAX_TRAIL_STEPS = 2.0, 240
_PERSON_PX = 11
_GAZE_M, _GAZE_HALF_ANGLE = 0.9, np.radians(17)
_MAX_GRID_LINES = 20


class FloorPlan:
    """Pan 0 points right. The plan widens when somebody walks off its edge."""

    def __init__(self, rig: Rig, width: int, height: int) -> None:
        self._rig, self._size = rig, np.array([width, height])
        self._recent: deque[Table] = deque(maxlen=_MAX_TRAIL_STEPS)
        self._show(np.array([*rig.positions, *rig.targets.values(), *_watched_area(rig)])[:, :2])

    def draw(self, states: Table, attention: np.ndarray | None = None) -> Image:
        """The plan at one moment. Earlier calls supply the trails."""
        spots = positions(states.rows)[:, :2]
        if np.any(np.abs(spots - self._centre) > self._size / 2 / self._px_per_m - _BORDER_M / 3):
            self._show(np.vstack([self._bounds, spots]))
        self._recent.append(states)
        while not 0 <= states.time - self._recent[0].time <= _TRAIL_S:
            self._recent.popleft()
        history = np.concatenate([table.rows for table in self._recent])

        canvas = self._background.copy()
        if attention is not None:
            draw_groups(canvas, self._pixels, states.rows, attention)
        for row, spot in zip(states.rows, spots, strict=True):
            colour = person_colour(row["id"])
            trail = positions(history[history["id"] == row["id"]])
            blue, green, red = ((a + b) // 2 for a, b in zip(colour, _FLOOR, strict=True))
            pen.lines(canvas, [self._pixels(trail)], (blue, green, red), 2)
            pen.fill(canvas, self._wedge(spot, row["pan"], _GAZE_HALF_ANGLE, _GAZE_M), colour, 0.3)
            ahead = spot + _GAZE_M * direction(row["pan"])[:2]
            pen.lines(canvas, [self._pixels(np.stack([spot, ahead]))], colour)
        if attention is not None:
            draw_sight_lines(canvas, self._pixels, states.rows, attention, self._rig)
        for row, pixel in zip(states.rows, self._pixels(spots), strict=True):
            pen.disc(canvas, pixel, _PERSON_PX + 2, _FLOOR)
            pen.disc(canvas, pixel, _PERSON_PX, person_colour(row["id"]))
            pen.text(canvas, str(row["id"]), pixel + 0.5, pen.BACKDROP, 10)
        return canvas

    def _pixels(self, points: Floats) -> Floats:
        return self._size / 2 + (points[..., :2] - self._centre) * (1, -1) * self._px_per_m

    def _wedge(self, apex: Floats, pan: float, half_angle: float, length_m: float) -> Floats:
        arc = direction(pan + np.linspace(-half_angle, half_angle, 9))[:, :2]
        return self._pixels(np.vstack([apex, apex + length_m * arc]))

    def _show(self, spots: Floats) -> None:
        """Frame these floor points, and draw what never moves."""
        self._bounds = np.stack([spots.min(axis=0), spots.max(axis=0)])
        self._centre = self._bounds.mean(axis=0)
        self._px_per_m = np.min(self._size / (np.ptp(self._bounds, axis=0) + 2 * _BORDER_M))
        self._background = np.full((self._size[1], self._size[0], 3), _FLOOR, np.uint8)
        self._draw_grid()
        for camera in self._rig.cameras:
            self._draw_camera(camera)
        for name, point in self._rig.targets.items():
            pixel = self._pixels(np.array(point))
            pen.fill(
                self._background, pixel + 6 * direction(np.arange(4) * np.pi / 2)[:, :2], pen.MUTED
            )
            pen.text(self._background, name, np.add(pixel, (0, 16)), pen.MUTED)

    def _draw_grid(self) -> None:
        reach_m = self._size.max() / 2 / self._px_per_m
        step_m = np.ceil(2 * reach_m / _MAX_GRID_LINES)
        steps = step_m * np.arange(-_MAX_GRID_LINES, _MAX_GRID_LINES + 1)
        crossings = np.round(self._centre / step_m) * step_m + steps[:, None]
        for column, row in np.round(self._pixels(crossings)).astype(int):
            self._background[:, max(column, 0) : max(column + 1, 0)] = _GRID
            self._background[max(row, 0) : max(row + 1, 0)] = _GRID
        right, up = (spell_direction(axis).lstrip("+") for axis in self._rig.level.axes[:2])
        axes = "pan 0 to the right" if "," in right + up else f"{right} right, {up} up"
        caption = f"{step_m:.0f} m grid, {axes}"
        pen.text(self._background, caption, self._size - 6, pen.MUTED, anchor=(1, 1))

    def _draw_camera(self, camera: Camera) -> None:
        spot, pan = camera.position[:2], float(pan_and_tilt(camera.rotation[2])[0])
        is_on_its_side = abs(camera.rotation[0, 2]) > abs(camera.rotation[1, 2])
        across_px = camera.height if is_on_its_side else camera.width
        half_view = np.arctan(across_px / 2 / camera.focal_px)
        px = 1 / self._px_per_m
        pen.fill(self._background, self._wedge(spot, pan, half_view, 70 * px), pen.LIGHT, 0.07)
        pen.fill(self._background, self._wedge(spot, pan, half_view, 18 * px), pen.MUTED)
        pen.disc(self._background, self._pixels(spot), 5, pen.LIGHT)
        away_from_view = np.array([0, 18 if np.sin(pan) > 0 else -18])
        pen.text(self._background, camera.name, self._pixels(spot) + away_from_view, pen.LIGHT)


def _watched_area(rig: Rig) -> Floats:
    """Corners around where the cameras look, which lies beyond them if they share one wall."""
    axes = np.stack([camera.rotation[2] for camera in rig.cameras])
    middle = rig.positions.mean(axis=0)
    offset = triangulate(rig.positions, axes) - middle
    farthest_m = 5.0  # nearly parallel axes meet very far away
    return middle + np.clip(offset, -farthest_m, farthest_m) + np.array([[-1, -1, 0], [1, 1, 0]])
