"""FISTA for FEGA-MTL's shared weights: loss(S) + λs‖S‖² + the graph-fused lasso."""

from dataclasses import dataclass

import numpy as np

from headwise.arrays import Floats
from headwise.learning.fused_lasso import FusedLasso
from headwise.learning.task_loss import TaskLoss

_CHECK_EVERY = 5


@dataclass(frozen=True)
class Solution:
    """Where the solver stopped."""

    shared: Floats
    objective: float
    gap: float
    """A proven bound on how far `objective` is above the optimum, relative to `objective`."""
    iterations: int
    multipliers: Floats | None = None
    """The fused lasso's duals, which shorten a warm start."""


def minimise(
    loss: TaskLoss,
    task_costs: Floats,
    class_costs: Floats,
    lambda_s: float,
    start: Floats,
    multipliers: Floats | None,
    tolerance: float,
    max_iterations: int,
) -> Solution:
    """Iterate until the duality gap is within `tolerance`, and return the best point checked."""
    step = 1 / (loss.curvature + 2 * lambda_s)
    root = np.sqrt(2 * lambda_s * step)
    momentum = (1 - root) / (1 + root)  # The best constant one for this strong convexity.
    lasso = FusedLasso(task_costs, class_costs, step, start, multipliers)

    def smooth_part(shared: Floats) -> tuple[float, Floats]:
        value, gradient = loss.evaluate(shared)
        gradient += 2 * lambda_s * shared
        return value + lambda_s * float(np.vdot(shared, shared)), gradient

    best, upper, lower, gap = start, np.inf, 0.0, np.inf
    current = ahead = start
    for iteration in range(1, max_iterations + 1):
        value, gradient = smooth_part(ahead)
        previous, current = current, lasso.solve(ahead - step * gradient, ahead)

        if iteration % _CHECK_EVERY == 0 or iteration == max_iterations:
            lower = max(lower, _lower_bound(ahead, value, gradient, lasso.minorant(), lambda_s))
            fused = lasso.fuse(current)
            objective = smooth_part(fused)[0] + lasso.penalty(fused)
            if objective < upper:
                best, upper = fused, objective
            gap = max(upper - lower, 0.0) / max(upper, np.finfo(float).tiny)
            if gap <= tolerance:
                break

        change = current - previous
        overshot = np.vdot(ahead - current, change) > 0
        ahead = current if overshot else current + momentum * change
    return Solution(best, upper, float(gap), iteration, lasso.multipliers())


def _lower_bound(
    point: Floats, value: float, gradient: Floats, minorant: Floats, lambda_s: float
) -> float:
    """The minimum of a paraboloid under the smooth part plus a plane under the penalty."""
    slope = gradient + minorant
    return float(value + np.vdot(minorant, point) - np.vdot(slope, slope) / (4 * lambda_s))
