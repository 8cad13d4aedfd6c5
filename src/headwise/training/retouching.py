"""Finding the retouch under which the descriptor is surest of a camera's heads."""

import numpy as np

from headwise.arrays import Floats, Image
from headwise.vision.describer import Describer
from headwise.vision.retouch import KNOBS, Retouch

_ROUNDS, _BATCH = 8, 96
_PROBE = 0.08  # large enough to see past the rounding to 8 bits
_DAMPING = 0.15
_STRIDES = (0.0, 0.25, 0.5, 1.0, 2.0)
_KNOB_COST = 0.02  # holds at zero the knobs that make no difference
_PRESENCE_WEIGHT = 0.3


def fitted_retouch(describer: Describer, crops: Image, start: Retouch) -> Retouch:
    """Descend on the descriptor's doubt, which needs no label.

    OpenCV gives no gradients, so each knob is probed. The outer product of the crops' slopes
    stands in for the curvature, and another batch than the one probed chooses the stride.
    """
    rng, knobs = np.random.default_rng(0), start.knobs

    def doubts(knobs: Floats, batch: Image) -> Floats:
        found = describer(Retouch(knobs)(batch))
        absence = -np.log(found.presence + 1e-3)
        return np.log(found.spread) + _PRESENCE_WEIGHT * absence + _KNOB_COST * knobs @ knobs

    for round_ in range(_ROUNDS):
        probed, judged = crops[rng.integers(len(crops), size=(2, _BATCH))]
        probe, here = _PROBE * (-1) ** round_, doubts(knobs, probed)
        slopes = np.array([doubts(knobs + probe * k, probed) - here for k in np.eye(KNOBS)]) / probe
        curvature = slopes @ slopes.T / _BATCH + _DAMPING * np.eye(KNOBS)
        step = -np.linalg.solve(curvature, slopes.mean(axis=1))
        trials = [knobs + stride * step for stride in _STRIDES]
        knobs = min(trials, key=lambda trial: doubts(trial, judged).mean())
    return Retouch(knobs)
