"""FEGA-MTL's loss as a function of the shared weights alone.

For one task with weighted samples A and targets B, the task's own weights θ have a closed form:

    min over θ of ‖A(s + θ) − B‖² + λθ‖θ‖²  =  ‖K⁻¹(A s − B)‖²,   K K′ = I + A A′/λθ

This also caps the curvature at 2λθ, however strongly the features correlate.
"""

from dataclasses import dataclass

import numpy as np

from headwise.arrays import Floats, Ints
from headwise.errors import InputError

_POWER_ITERATIONS = 20
_POWER_MARGIN = 1.05  # Power iteration approaches the largest eigenvalue from below.


@dataclass(frozen=True)
class _Whitened:
    features: Floats  # K⁻¹A
    targets: Floats  # K⁻¹B
    largest_eigenvalue: float  # of A′A


class TaskLoss:
    """The sum over tasks of the mean squared error, with each task's own weights at their best."""

    def __init__(
        self,
        features: Floats,
        targets: Floats,
        tasks: Ints,
        sample_weight: Floats,
        lambda_theta: float,
    ) -> None:
        self._lambda_theta = lambda_theta
        self._tasks: dict[int, _Whitened] = {}
        for task in np.unique(tasks[sample_weight > 0]):
            rows = np.flatnonzero((tasks == task) & (sample_weight > 0))
            samples = np.hstack([features[rows], targets[rows]])
            samples *= np.sqrt(sample_weight[rows] / sample_weight[rows].sum())[:, None]
            self._tasks[task] = _whiten(_compress(samples), features.shape[1], lambda_theta)

    @property
    def curvature(self) -> float:
        """The Lipschitz constant of the gradient."""
        largest = max(task.largest_eigenvalue for task in self._tasks.values())
        return 2 * largest / (1 + largest / self._lambda_theta)

    def evaluate(self, shared: Floats) -> tuple[float, Floats]:
        """The value and the gradient at R × C × D shared weights."""
        value, gradient = 0.0, np.zeros_like(shared)
        for index, task in self._tasks.items():
            residual = task.features @ shared[index].T - task.targets
            value += float(np.vdot(residual, residual))
            np.matmul(2 * residual.T, task.features, out=gradient[index])
        return value, gradient

    def own_weights(self, shared: Floats) -> Floats:
        """The best Θ for these shared weights."""
        return self.evaluate(shared)[1] / (-2 * self._lambda_theta)


def _compress(samples: Floats) -> Floats:
    """At most as many rows as columns, with the same Gram matrix and so the same loss."""
    if len(samples) <= samples.shape[1]:
        return samples
    gram = samples.T @ samples
    # Unit columns, so that the rank does not depend on the features' units.
    norms = np.sqrt(np.diag(gram))
    norms = np.where(norms > 0, norms, 1.0)
    from scipy.linalg.lapack import dpstrf  # which a node never needs

    factor, pivots, rank, _ = dpstrf(gram / np.outer(norms, norms))
    return np.triu(factor[: max(rank, 1)])[:, np.argsort(pivots)] * norms


def _whiten(samples: Floats, feature_count: int, lambda_theta: float) -> _Whitened:
    from scipy.linalg import cholesky, solve_triangular  # which a node never needs

    features = samples[:, :feature_count]
    kernel = features @ features.T
    try:
        factor = cholesky(np.eye(len(kernel)) + kernel / lambda_theta, lower=True)
    except ValueError as error:
        raise InputError(
            f"features are too large for a lambda_theta of {lambda_theta}; scale them to about 1"
        ) from error
    whitened = solve_triangular(factor, samples, lower=True, check_finite=False)
    return _Whitened(
        np.ascontiguousarray(whitened[:, :feature_count]),
        whitened[:, feature_count:].copy(),
        _largest_eigenvalue(kernel),
    )


def _largest_eigenvalue(kernel: Floats) -> float:
    vector: Floats = np.random.default_rng(0).normal(size=len(kernel))
    for _ in range(_POWER_ITERATIONS):
        length = np.linalg.norm(vector)
        if length == 0:
            return 0.0
        vector = kernel @ (vector / length)
    return _POWER_MARGIN * float(np.linalg.norm(vector))
