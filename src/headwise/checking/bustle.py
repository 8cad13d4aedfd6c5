"""How much moves in each picture. Cameras that are in step see it rise and fall together."""

from collections.abc import Sequence

import numpy as np

from headwise.arrays import Floats
from headwise.checking.survey import Survey

_NOISE_LEVELS, _FULL_LEVELS = 8, 40  # of change in a pixel
_TREND_PICTURES = 6.0  # slower change mostly tells who is near which camera
_WORTH_OF_A_PICTURE, _MOST_SHARED = 0.4, 0.9


class Bustle:
    """The streams' movement, to be compared at `moments`."""

    def __init__(self, surveys: Sequence[Survey], moments: Floats) -> None:
        self._moments = moments
        self._curves = [_curve(survey) for survey in surveys]

    def support(self, lags: Floats) -> float:
        """Rough log odds that the streams are in step, by each one's correlation with the rest."""
        levels = np.array(
            [
                np.interp(self._moments + lag, *curve, left=0, right=0)
                for lag, curve in zip(lags, self._curves, strict=True)
            ]
        )
        rest = levels.sum(axis=0) - levels
        is_shared = (levels != 0) & (rest != 0)
        own, rest = levels * is_shared, rest * is_shared
        norms = np.sqrt(np.square(own).sum(axis=1) * np.square(rest).sum(axis=1)) + 1e-9
        shared = np.clip((own * rest).sum(axis=1) / norms, 0, _MOST_SHARED)
        return float(-_WORTH_OF_A_PICTURE / 2 * is_shared.sum(axis=1) @ np.log(1 - shared**2))


def _curve(survey: Survey) -> tuple[Floats, Floats]:
    """Times, and the movement at them, less its trend and at unit spread."""
    if len(survey.times) < 3:
        return survey.times, 0 * survey.times
    changes = np.abs(np.diff(survey.thumbnails.astype(np.int16), axis=0))
    moved = np.mean(changes.clip(_NOISE_LEVELS, _FULL_LEVELS) - _NOISE_LEVELS, axis=(1, 2))
    levels, steps = np.sqrt(moved / np.diff(survey.times)), np.arange(len(moved))
    nearness = np.exp(-np.square((steps[:, None] - steps) / _TREND_PICTURES) / 2)
    levels -= nearness @ levels / nearness.sum(axis=1)
    return (survey.times[1:] + survey.times[:-1]) / 2, levels / (levels.std() + 1e-9)
