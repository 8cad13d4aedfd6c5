"""What the views' descriptors together say about where a head points."""

from dataclasses import dataclass

import numpy as np

from headwise.arrays import Floats

_SHARED_ERROR = 0.04  # radians that more views do not remove: no two heads have the same shape
_ROUNDS = 3


@dataclass(frozen=True, eq=False)
class Consensus:
    """Per head: a unit direction, its expected error in radians, and each view's share in it."""

    facing: Floats
    spread: Floats
    shares: Floats


def consensus(rows: np.ndarray) -> Consensus:
    """Average the views of `heads` rows by their precision, discounting those that dissent.

    A view can be confidently wrong, as when a masked face is taken for the back of a head.
    """
    is_seen = rows["visibility"] > 0
    views = rows["facing"].reshape(*is_seen.shape, 3).astype(float)
    variances = np.square(np.where(is_seen, rows["facing_spread"], 1.0))
    precision = weights = rows["visibility"] / variances
    for _ in range(_ROUNDS):
        facing = np.einsum("nv,nvk->nk", weights, views)
        facing /= np.linalg.norm(facing, axis=1, keepdims=True) + 1e-12
        misses = np.square(views - facing[:, None]).sum(axis=2)
        weights = precision / (1 + misses / (4 * variances))
    total = weights.sum(axis=1) + 1e-9
    dissent = np.sum(weights * misses, axis=1) / total / np.maximum(is_seen.sum(axis=1), 1)
    spread = np.sqrt(1 / total + dissent + _SHARED_ERROR**2)
    return Consensus(facing, np.minimum(spread, np.pi), weights / total[:, None])
