"""A person's colours, per view and body part, and how well particles match them."""

from collections.abc import Iterable

import numpy as np

from headwise.arrays import Bools, Floats, Image
from headwise.compiled import compiled
from headwise.geometry.projection import project_point
from headwise.room.occlusion import hidden
from headwise.room.views import Views
from headwise.vision.crops import as_pixels

_HEAD, _TORSO, _LEGS, _SURROUND = range(4)
_LEVEL_BITS = 3
_BINS = 1 << 3 * _LEVEL_BITS
_ADAPTATION_S = 2.0
_LEARNING_PARTICLES, _LEARNING_STEP_S = 12, 0.09
_METER_STEP_PX, _METERED_LEVEL = 31, 112.0
_MIN_HEAD_SHARE = 0.5


def _grid(part: int, sideways: tuple[float, ...], upward: tuple[float, ...]) -> list[list[float]]:
    return [[across, up, part] for across in sideways for up in upward]


# The coarse body shape: metres sideways and up from the head's centre, facing the camera.
_SHAPE = np.array(
    _grid(_HEAD, (-0.05, 0, 0.05), (-0.06, 0, 0.07))
    + _grid(_TORSO, (-0.11, -0.04, 0.04, 0.11), (-0.27, -0.4, -0.55))
    + _grid(_LEGS, (-0.08, 0.08), (-0.85, -1.05))
    + _grid(_SURROUND, (-0.2, 0.2), (-0.03, 0.15))
    + _grid(_SURROUND, (-0.37, 0.37), (-0.25, -0.5, -0.9))
    + _grid(_SURROUND, (0,), (0.22,))
)
_PARTS = _SHAPE[:, 2].astype(np.int64)
# A lean or a seat moves the legs most, so they count least.
_PART_WEIGHTS = np.array([1.6, 1.0, 0.3, 0.0])
_WEIGHTS = (_PART_WEIGHTS / np.bincount(_PARTS))[_PARTS]
_HEAD_SHARES = (_PARTS == _HEAD) / np.sum(_PARTS == _HEAD)
_IS_BODY = _PARTS != _SURROUND


class BodyViews:
    """Where each person's body shape falls in each view, and which of it others hide."""

    def __init__(self, views: Views, heads: Floats, is_solid: Bools, count: int) -> None:
        """Shapes are for the first `count` of `heads`; any that is solid may hide them."""
        solid = np.where(is_solid[:, None], heads, np.nan)
        self.views: dict[int, tuple[Floats, Image, Image]] = {}
        self.is_head_clear: dict[int, Bools] = {}
        heads = heads[:count]
        self.offsets: dict[int, Floats] = {}
        self.clear: dict[int, Bools] = {}
        owners = np.repeat(np.arange(len(heads)), len(_SHAPE))
        for index, view in views.items():
            sight = heads - view.camera.position
            sideways = sight[:, (1, 0, 2)] * (1, -1, 0) / (np.hypot(*sight.T[:2])[:, None] + 1e-9)
            offsets = np.multiply(_SHAPE[:, :1], sideways[:, None], order="C")
            offsets[..., 2] = _SHAPE[:, 1]
            points = (heads[:, None] + offsets).reshape(-1, 3)
            self.offsets[index] = offsets
            blocked = hidden(view.camera.position, points, owners, solid)
            self.clear[index] = clear = ~blocked.reshape(offsets.shape[:2])
            self.is_head_clear[index] = clear @ _HEAD_SHARES > _MIN_HEAD_SHARE
            image = as_pixels(view.image)
            self.views[index] = view.camera.packed, image, _metered_levels(image)


class ColourModel:
    """Histograms, cameras × (head, torso, legs, surroundings) × colour bins."""

    def __init__(self, cameras: int) -> None:
        self._histograms = np.zeros((cameras, len(_PART_WEIGHTS), _BINS), np.float32)
        self._learnt_at = -np.inf

    def log_likelihoods(
        self, bodies: BodyViews, person: int, states: Floats, views: Iterable[int]
    ) -> Floats:
        """For each particle, how much more its body looks like the person than like the room."""
        scores = np.zeros(len(states))
        for view in views:
            offsets, wanted = bodies.offsets[view][person], bodies.clear[view][person] & _IS_BODY
            bins = _colour_bins(*bodies.views[view], states, offsets, wanted)
            _score(bins, self._histograms[view], scores)
        return scores

    def learn(
        self, bodies: BodyViews, person: int, states: Floats, views: Iterable[int], time: float
    ) -> None:
        """Blend in what these views show now, a few times a second."""
        if time - self._learnt_at < _LEARNING_STEP_S:
            return
        rate, self._learnt_at = min((time - self._learnt_at) / _ADAPTATION_S, 0.1), time
        for view in views:
            offsets, clear = bodies.offsets[view][person], bodies.clear[view][person]
            bins = _colour_bins(*bodies.views[view], states[:_LEARNING_PARTICLES], offsets, clear)
            _blend(bins, self._histograms[view], rate)

    def fill_from(self, other: "ColourModel") -> None:
        """Take the other's histograms for what this one has not seen yet."""
        is_blank = self._histograms.sum(axis=2) < 0.5
        self._histograms[is_blank] = other._histograms[is_blank]

    def likeness(self, other: "ColourModel") -> float:
        """The Bhattacharyya coefficient of the two bodies' colours over all views, 0 to 1."""
        own, others = (model._histograms.sum(axis=0) for model in (self, other))
        mass = np.sqrt(own.sum(axis=1) * others.sum(axis=1))
        overlap = np.sqrt(own * others).sum(axis=1) / (mass + 1e-9)
        weights = np.array([0.6, 1.0, 0.6, 0.0]) * (mass > 0)
        return float(weights @ overlap / (weights.sum() + 1e-9))


@compiled
def _metered_levels(image: Image) -> Image:
    """Each channel's bin for each value, once the picture's mean is a middle grey.

    So colours stay the same from one camera to the next, and when a light is switched on.
    """
    levels = np.empty((3, 256), np.uint8)
    for channel in range(3):
        total, count = 0, 0
        for row in range(0, image.shape[0], _METER_STEP_PX):
            for column in range(0, image.shape[1], _METER_STEP_PX):
                total += image[row, column, channel]
                count += 1
        gain = _METERED_LEVEL / (total / count + 1)
        for value in range(256):
            levels[channel, value] = min(int(value * gain), 255) >> 8 - _LEVEL_BITS
    return levels


@compiled
def _colour_bins(
    camera: Floats, image: Image, levels: Image, states: Floats, offsets: Floats, wanted: Bools
) -> np.ndarray:
    """Shape points × particles; −1 where a point is not wanted or not in the image.

    Particles lie close together, so the shape is projected once and then shifted with each head.
    """
    bins = np.full((len(offsets), len(states)), -1, np.int16)
    heads = np.empty((len(states), 2))
    for n in range(len(states)):
        heads[n, 0], heads[n, 1], _ = project_point(
            camera, states[n, 0], states[n, 1], states[n, 2]
        )
    x, y, z = states[0, 0], states[0, 1], states[0, 2]
    pixels, width = image.reshape(-1), image.shape[1]
    for k in range(len(offsets)):
        column, row, _ = project_point(
            camera, x + offsets[k, 0], y + offsets[k, 1], z + offsets[k, 2]
        )
        right, down = column - heads[0, 0], row - heads[0, 1]
        for n in range(len(states) if wanted[k] else 0):
            u, v = heads[n, 0] + right, heads[n, 1] + down
            if -0.5 < u < width - 0.5 and -0.5 < v < len(image) - 0.5:
                at = 3 * (int(v + 0.5) * width + int(u + 0.5))
                blue, green = levels[0, pixels[at]], levels[1, pixels[at + 1]]
                red = levels[2, pixels[at + 2]]
                bins[k, n] = (blue << _LEVEL_BITS | green) << _LEVEL_BITS | red
    return bins


@compiled
def _score(bins: np.ndarray, histograms: Floats, scores: Floats) -> None:
    for k in range(bins.shape[0]):
        for n in range(bins.shape[1]):
            if bins[k, n] >= 0:
                own, other = histograms[_PARTS[k], bins[k, n]], histograms[_SURROUND, bins[k, n]]
                scores[n] += _WEIGHTS[k] * own / (own + other + 0.01)


@compiled
def _blend(bins: np.ndarray, histograms: Floats, rate: float) -> None:
    counts = np.zeros(len(histograms))
    for k in range(bins.shape[0]):
        for n in range(bins.shape[1]):
            counts[_PARTS[k]] += bins[k, n] >= 0
    rates = np.zeros(len(histograms))
    for part in np.flatnonzero(counts):
        rates[part] = rate if histograms[part].sum() > 0.5 else 1.0
        for colour in range(_BINS):
            # The floor keeps long-unseen colours from decaying into slow subnormal numbers.
            histograms[part, colour] = max(histograms[part, colour] * (1 - rates[part]), 1e-12)
    for k in range(bins.shape[0]):
        for n in range(bins.shape[1]):
            if bins[k, n] >= 0:
                histograms[_PARTS[k], bins[k, n]] += rates[_PARTS[k]] / counts[_PARTS[k]]
