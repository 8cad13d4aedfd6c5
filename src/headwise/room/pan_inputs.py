"""FEGA-MTL's input vector for each kind of features, and its targets."""

import numpy as np

from headwise.arrays import Floats
from headwise.errors import InputError
from headwise.geometry.angles import CLASS_CENTRES, pan_and_tilt
from headwise.room.consensus import Consensus

FEATURES = ("hog", "colour", "descriptor")
"""The paper's HOG; HOG with colour cells; and the learned descriptor."""

_HARMONICS = np.arange(1, 4)
_COLOUR_GAIN = 0.5
_TARGET_CONCENTRATION = 3.0


def check_features(features: str) -> None:
    if features not in FEATURES:
        raise InputError(f"there are no {features!r} features; choose {', '.join(FEATURES)}")


def pan_inputs(features: str, rows: np.ndarray, agreed: Consensus) -> Floats:
    """The views of `head_features` rows joined, with a mark for each that is visible."""
    is_seen = rows["visibility"] > 0
    parts = [is_seen, np.ones((len(rows), 1))]
    if features == "descriptor":
        angles = pan_and_tilt(agreed.facing)[0][:, None] * _HARMONICS
        shares = np.repeat(agreed.shares, rows["descriptor"].shape[1] // is_seen.shape[1], axis=1)
        parts += [np.cos(angles), np.sin(angles), shares * rows["descriptor"]]
    else:
        parts.append(rows["hog"])
    if features == "colour":
        parts.append(_COLOUR_GAIN * rows["colour"])
    return np.hstack(parts)


def base_scores(features: str, agreed: Consensus) -> Floats | float:
    """What FEGA-MTL's scores are added to: with the descriptor, it learns only corrections."""
    return soft_targets(pan_and_tilt(agreed.facing)[0]) if features == "descriptor" else 0.0


def soft_targets(pans: Floats) -> Floats:
    """A bell over the classes, so that the scores' circular mean is a continuous pan."""
    return np.exp(_TARGET_CONCENTRATION * (np.cos(pans[:, None] - CLASS_CENTRES) - 1))
