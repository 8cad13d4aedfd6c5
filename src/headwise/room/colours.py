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
_LEARNING_PARTICLES = 12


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


class BodyViews:
    """Where each person's body shape falls in each view, and which of it others hide."""

    def __init__(self, views: Views, heads: Floats, is_solid: Bools) -> None:
        self.solid = np.where(
            is_solid[:, None], heads, np.nan
        )  # the heads of those who hide others
        self.views = {i: (view.camera.packed, as_pixels(view.image)) for i, view in views.items()}
        self.offsets: dict[int, Floats] = {}
        self.clear: dict[int, Bools] = {}
        owners = np.repeat(np.arange(len(heads)), len(_SHAPE))
        for index, view in views.items():
            sight = heads - view.camera.position
            sideways = sight[:, (1, 0, 2)] * (1, -1, 0) / (np.hypot(*sight.T[:2])[:, None] + 1e-9)
            offsets = _SHAPE[:, :1] * sideways[:, None]
            offsets[..., 2] = _SHAPE[:, 1]
            points = (heads[:, None] + offsets).reshape(-1, 3)
            self.offsets[index] = offsets
            blocked = hidden(view.camera.position, points, owners, self.solid)
            self.clear[index] = ~blocked.reshape(offsets.shape[:2])

    def head_share(self, view: int) -> Floats:
        """The part of each person's head that nobody hides."""
        return self.clear[view][:, _PARTS == _HEAD].mean(axis=1)


class ColourModel:
    """Histograms, cameras × (head, torso, legs, surroundings) × colour bins."""

    def __init__(self, cameras: int) -> None:
        self._histograms = np.zeros((cameras, len(_PART_WEIGHTS), _BINS), np.float32)

    def log_likelihoods(self, bodies: BodyViews, person: int, states: Floats) -> Floats:
        """For each particle, how much more its body looks like the person than like the room."""
        scores = np.zeros(len(states))
        for index, (camera, image) in bodies.views.items():
            wanted = bodies.clear[index][person] & (_PARTS != _SURROUND)
            bins = _colour_bins(image, camera, states, bodies.offsets[index][person], wanted)
            _score(bins, self._histograms[index], scores)
        return scores

    def learn(
        self, bodies: BodyViews, person: int, states: Floats, views: Iterable[int], dt: float
    ) -> None:
        """Blend in what these views show now."""
        for view in views:
            camera, image = bodies.views[view]
            offsets, clear = bodies.offsets[view][person], bodies.clear[view][person]
            bins = _colour_bins(image, camera, states[:_LEARNING_PARTICLES], offsets, clear)
            _blend(bins, self._histograms[view], min(dt / _ADAPTATION_S, 0.5))

    def likeness(self, other: "ColourModel") -> float:
        """The Bhattacharyya coefficient of the two bodies' colours over all views, 0 to 1."""
        own, others = (model._histograms.sum(axis=0) for model in (self, other))
        mass = np.sqrt(own.sum(axis=1) * others.sum(axis=1))
        overlap = np.sqrt(own * others).sum(axis=1) / (mass + 1e-9)
        weights = np.array([0.6, 1.0, 0.6, 0.0]) * (mass > 0)
        return float(weights @ overlap / (weights.sum() + 1e-9))


@compiled
def _colour_bins(
    image: Image, camera: Floats, states: Floats, offsets: Floats, wanted: Bools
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
    pixels, width, drop = image.reshape(-1), image.shape[1], 8 - _LEVEL_BITS
    for k in range(len(offsets)):
        column, row, _ = project_point(
            camera, x + offsets[k, 0], y + offsets[k, 1], z + offsets[k, 2]
        )
        right, down = column - heads[0, 0], row - heads[0, 1]
        for n in range(len(states) if wanted[k] else 0):
            u, v = heads[n, 0] + right, heads[n, 1] + down
            if -0.5 < u < width - 0.5 and -0.5 < v < len(image) - 0.5:
                at = 3 * (int(v + 0.5) * width + int(u + 0.5))
                blue, green, red = (
                    pixels[at] >> drop,
                    pixels[at + 1] >> drop,
                    pixels[at + 2] >> drop,
                )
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
