"""ℓ21 multi-task learning, in which all tasks use or drop each feature together. It minimises

Σ_t mean over task t's samples of ‖y − W_t x‖²  +  ridge·‖W‖²  +  sparsity·Σ_d ‖W[:, :, d]‖
"""

import numpy as np

from headwise.arrays import Floats, Ints
from headwise.learning.task_loss import TaskLoss

_NO_OWN_WEIGHTS = 1e9  # FEGA-MTL's loss, with Θ priced out, is the plain one


class L21Problem:
    """One training set. Each solution starts from the last, which changes only the time taken."""

    def __init__(self, features: Floats, targets: Floats, tasks: Ints, task_count: int) -> None:
        self._loss = TaskLoss(features, targets, tasks, np.ones(len(tasks)), _NO_OWN_WEIGHTS)
        self._latest = np.zeros((task_count, targets.shape[1], features.shape[1]))

    def solve(self, sparsity: float, ridge: float, tolerance: float = 1e-3) -> Floats:
        """R × C × D weights by FISTA, with the objective within `tolerance` of its best."""
        step = 1 / (self._loss.curvature + 2 * ridge)
        root = np.sqrt(2 * ridge * step)
        momentum = (1 - root) / (1 + root)
        current = ahead = self._latest
        while True:
            value, gradient = self._loss.evaluate(ahead)
            if _relative_gap(ahead, value, gradient, sparsity, ridge) <= tolerance:
                break
            descended = ahead - step * (gradient + 2 * ridge * ahead)
            lengths = np.maximum(_lengths(descended), np.finfo(float).tiny)
            previous, current = (
                current,
                descended * (np.maximum(lengths - step * sparsity, 0) / lengths),
            )
            ahead = current + momentum * (current - previous)
        self._latest = ahead
        return ahead


def _lengths(weights: Floats) -> Floats:
    return np.sqrt(np.einsum("rcd,rcd->d", weights, weights))


def _relative_gap(
    weights: Floats, loss: float, gradient: Floats, sparsity: float, ridge: float
) -> float:
    """The loss lies above its tangent plane, whose sum with the penalties has a known minimum."""
    lengths = _lengths(weights)
    objective = loss + ridge * lengths @ lengths + sparsity * lengths.sum()
    excess = np.maximum(_lengths(gradient) - sparsity, 0)
    lower = loss - np.vdot(gradient, weights) - excess @ excess / (4 * ridge)
    return float((objective - lower) / objective)
