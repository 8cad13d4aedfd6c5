"""Heads in one camera's pictures, found without trusting its pose or which way is up."""

import numpy as np

from headwise.arrays import Floats, Image
from headwise.geometry.camera import Camera
from headwise.vision.describer import PRESENCE, Describer
from headwise.vision.detector import TYPICAL_PX, Detector
from headwise.vision.network import HEAD_WIDTH_M
from headwise.vision.search import Tile, search_tiles
from headwise.vision.sightings import View, guess_heads, look

SPOT = np.dtype(
    [
        ("track", int),
        ("pixel", float, 2),
        ("width_px", float),
        ("facing", float, 3),  # in the optical frame
        ("roll", float),  # how far the crown leans right, in radians
        ("odds", float),  # the log odds of being a head
    ]
)
"""What looks like a head in one picture."""

MAX_HEADS = 24  # in one picture
_SMALLEST_PX, _FARTHEST_M, _NEAREST_M = 15.0, 10.0, 0.5
_MIN_DETECTION = 0.3
_WORTH_A_LOOK, _KEEPING, _FINDING = 0.3, 0.7, 0.95  # chances of being a head
_FOLLOWING_PX = 72  # the side of the tile around a known head
_STEP_WIDTHS, _SIZE_STEP = 2.2, 0.3  # how far a head may move and grow between pictures
_QUARTER_TURNS = np.radians([0, 90, -90, 180])
_POLL_EVERY, _CONVINCING_HEADS, _SURE_ODDS = 2, 3, 6.0


class Spotter:
    """Follows heads from picture to picture, and sweeps the image for more."""

    def __init__(self, lens: Camera, detector: Detector, describer: Describer) -> None:
        """`lens` must be at the origin, unturned."""
        self._lens, self._detector, self._describer = lens, detector, describer
        self._last = np.zeros(0, SPOT)
        self._steps_px = np.zeros((0, 2))
        self._track_count = 0
        self._votes = np.zeros(len(_QUARTER_TURNS))
        self._crowns = np.zeros(len(_QUARTER_TURNS), complex)
        self._queue: list[tuple[int, Tile]] = []
        self._sweep_count, self._is_poll = 0, True

    def spot(self, image: Image, tiles: int | None = None) -> np.ndarray:
        """Rows of `SPOT`. It searches so many new tiles, or else the whole image."""
        self._queue = self._queue or self._next_sweep()
        due = self._queue[:tiles]
        del self._queue[: len(due)]
        expected = self._last["pixel"] + self._steps_px
        around = map(_tile_around, expected, self._last["width_px"], self._last["roll"])
        guessed = self._last.copy()
        guessed["pixel"] = expected
        found = [self._search(image, list(around)), self._confirm(image, guessed, _KEEPING)]
        for turn in sorted({turn for turn, _ in due}):
            spots = self._search(image, [tile for of, tile in due if of == turn])
            spots = spots[np.cos(spots["roll"] - _QUARTER_TURNS[turn]) > 0.5]
            weights = (spots["odds"] / _SURE_ODDS) ** 4
            self._votes[turn] += weights.sum() * self._is_poll
            self._crowns[turn] += weights @ np.exp(1j * spots["roll"])
            found.append(spots)
        spots = np.concatenate(found)
        spots = _distinct(spots[np.argsort(-spots["odds"], kind="stable")])
        return self._link(spots[:MAX_HEADS], expected)

    def _next_sweep(self) -> list[tuple[int, Tile]]:
        """Tiles for the likeliest roll. Until that is clear, some sweeps poll all four."""
        order = np.argsort(-self._votes, kind="stable")
        most, second = self._votes[order[:2]]
        is_clear = most >= _CONVINCING_HEADS + 4 * second
        self._is_poll = not is_clear and self._sweep_count % _POLL_EVERY == 0
        turns = order[: None if self._is_poll else 1].tolist()
        self._sweep_count += 1
        lens, head_px = self._lens, self._lens.focal_px * HEAD_WIDTH_M
        sizes = max(_SMALLEST_PX, head_px / _FARTHEST_M), head_px / _NEAREST_M
        rolls = np.where(self._votes > 0, np.angle(self._crowns), _QUARTER_TURNS)
        rolls = np.where(np.cos(rolls - _QUARTER_TURNS) > 0.96, _QUARTER_TURNS, rolls)  # cheaper
        return [
            (turn, tile)
            for turn in turns
            for tile in search_tiles(lens.width, lens.height, *sizes, rolls[turn])
        ]

    def _search(self, image: Image, tiles: list[Tile]) -> np.ndarray:
        found = [tile.search(self._detector, image, _MIN_DETECTION) for tile in tiles]
        rolls = np.repeat(
            [np.arctan2(tile.to_image[1, 0], tile.to_image[0, 0]) for tile in tiles],
            np.array([len(rows) for rows in found], int),
        )
        if not len(rolls):
            return np.zeros(0, SPOT)
        rows = np.vstack(found)
        best = np.argsort(-rows[:, 3], kind="stable")[: 2 * MAX_HEADS]
        spots = np.zeros(len(best), SPOT)
        spots["pixel"], spots["width_px"] = rows[best, :2], rows[best, 2]
        spots["roll"] = rolls[best]
        return self._confirm(image, spots, _FINDING)

    def _confirm(self, image: Image, spots: np.ndarray, presence: float) -> np.ndarray:
        for least in (_WORTH_A_LOOK, presence):
            spots = self._describe(image, _distinct(spots), least)
        return spots

    def _describe(self, image: Image, spots: np.ndarray, least: float) -> np.ndarray:
        """Centre and measure the spots, and drop those that show no head."""
        if not len(spots):
            return spots
        guesses = guess_heads(self._lens, spots["pixel"], spots["width_px"])
        ups = np.column_stack([np.sin(spots["roll"]), -np.cos(spots["roll"]), np.zeros(len(spots))])
        views = {0: View(self._lens, image)}
        seen = look(self._describer, views, np.zeros(len(spots), int), guesses, ups)
        spots["pixel"], spots["facing"] = self._lens.project(seen.points), seen.facing
        spots["width_px"] *= seen.found.size
        spots["odds"] = seen.found.outputs[:, PRESENCE]
        spots["roll"] = np.arctan2(seen.crowns[:, 0], -seen.crowns[:, 1])
        return spots[(seen.found.presence > least) & self._lens.sees(seen.points)]

    def _link(self, spots: np.ndarray, expected: Floats) -> np.ndarray:
        """A spot continues a track if each is the other's nearest."""
        steps_px = np.zeros((len(spots), 2))
        spots["track"] = self._track_count + np.arange(len(spots))
        self._track_count += len(spots)
        if len(spots) and len(self._last):
            widths = spots["width_px"][:, None]
            moves = np.linalg.norm(spots["pixel"][:, None] - expected, axis=-1) / widths
            growths = np.log(widths / self._last["width_px"])
            costs = np.hypot(moves / _STEP_WIDTHS, growths / _SIZE_STEP)
            for new, old in enumerate(costs.argmin(axis=1)):
                if costs[new, old] < 1 and costs[:, old].argmin() == new:
                    spots["track"][new] = self._last["track"][old]
                    steps_px[new] = spots["pixel"][new] - self._last["pixel"][old]
        self._last, self._steps_px = spots, steps_px
        return spots


def _tile_around(pixel: Floats, width_px: float, roll: float) -> Tile:
    scale = TYPICAL_PX / width_px
    turn = np.array([[np.cos(roll), -np.sin(roll)], [np.sin(roll), np.cos(roll)]]) / scale
    corner = pixel - turn.sum(axis=1) * _FOLLOWING_PX / 2
    core = np.array([[4.0, 4.0], [_FOLLOWING_PX - 4, _FOLLOWING_PX - 4]])
    return Tile(np.column_stack([turn, corner]), (_FOLLOWING_PX, _FOLLOWING_PX), scale, core)


def _distinct(spots: np.ndarray) -> np.ndarray:
    """Without those that repeat an earlier one."""
    gaps = np.linalg.norm(spots["pixel"][:, None] - spots["pixel"], axis=-1)
    widths = spots["width_px"]
    is_same = gaps < 0.5 * np.maximum(widths[:, None], widths)
    return spots[~np.tril(is_same, -1).any(axis=1)]
