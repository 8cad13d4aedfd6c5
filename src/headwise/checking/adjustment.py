"""Fitting each stream's turn, shift and lag to the heads: a small bundle adjustment."""

from dataclasses import replace

import cv2
import numpy as np

from headwise.arrays import Floats
from headwise.checking.hypothesis import COLUMNS, TURN, Hypothesis
from headwise.checking.matching import MISS_M, MISS_PER_M, MISS_TAIL
from headwise.checking.timeline import RANGE, RAY, SWING, WEIGHT
from headwise.checking.trial import INDEPENDENT_MOMENTS, Trial, Verdict
from headwise.geometry.triangulation import ray_information

LOOSE = 2.2
"""The slack at which the rays of a sound rig meet before any fitting."""

_SLACKS = (1.7, 1.3, 1.0, 1.0)
_RANGE_ERROR = 0.6  # generous, as one head's error in size is the same in every picture


def adjusted(trial: Trial, hypothesis: Hypothesis, loosest: float = LOOSE) -> Verdict:
    """The verdict once the errors are fitted, matching ever more strictly."""
    for slack in (loosest, *_SLACKS):
        hypothesis = _step(trial.judge(hypothesis, slack), slack)
    return trial.judge(hypothesis)


def _step(verdict: Verdict, slack: float) -> Hypothesis:
    """One Gauss-Newton step, with the heads' positions eliminated."""
    hypothesis, (heads, streams, seen) = verdict.hypothesis, verdict.links
    if not len(heads):
        return hypothesis
    rays, reach = seen[:, RAY], verdict.points[heads] - verdict.origins[streams]
    distances = np.linalg.norm(reach, axis=1)[:, None]
    spreads = MISS_M + MISS_PER_M * distances[:, 0]
    across = ray_information(rays, spreads)
    squared_misses = np.einsum("ni,nij,nj->n", reach, across, reach) / slack**2
    along = rays[:, :, None] * rays[:, None] / np.square(_RANGE_ERROR * distances[..., None])
    weights = seen[:, WEIGHT] * 2 * MISS_TAIL / (1 + squared_misses)
    weights *= INDEPENDENT_MOMENTS / len(verdict.moments)
    information = (across + along) * weights[:, None, None]

    # A view puts its head at origin + range × ray. These are that point's derivatives.
    slopes = np.zeros((len(heads), 3, 7))
    is_orbiting = np.isin(streams, list(hypothesis.orbiting))[:, None]
    arms = rays * distances + verdict.origins[streams] * is_orbiting
    slopes[..., :3] = np.cross(np.eye(3), arms[:, None]).swapaxes(1, 2)
    slopes[..., 3:6], slopes[..., 6] = np.eye(3), seen[:, SWING] * distances
    pulls = (information @ (reach - rays * seen[:, RANGE, None])[..., None])[..., 0]

    def by_head(values: Floats) -> Floats:
        table = np.zeros((len(verdict.points), len(verdict.origins), *values.shape[1:]))
        table[heads, streams] = values
        return table

    coupling = by_head(information @ slopes).swapaxes(1, 2).reshape(len(verdict.points), 3, -1)
    eliminated = np.linalg.solve(by_head(information).sum(axis=1), coupling)
    precisions = hypothesis.spreads.ravel() ** -2.0
    curvature = np.diag(precisions) - np.concatenate(coupling).T @ np.concatenate(eliminated)
    for stream, own in enumerate(by_head(slopes.swapaxes(1, 2) @ information @ slopes).sum(axis=0)):
        curvature[7 * stream : 7 * stream + 7, 7 * stream : 7 * stream + 7] += own
    gradient = by_head(np.einsum("nij,ni->nj", slopes, pulls)).sum(axis=0).ravel()
    gradient -= np.einsum("hij,hi->j", eliminated, by_head(pulls).sum(axis=1))
    gradient -= precisions * hypothesis.errors.ravel()
    change = np.linalg.solve(curvature, gradient).reshape(-1, 7)

    errors, turns = hypothesis.errors + change, COLUMNS[TURN]
    for stream, (old, new) in enumerate(zip(hypothesis.errors, change, strict=True)):
        rotation = cv2.Rodrigues(new[turns])[0] @ cv2.Rodrigues(old[turns])[0]
        errors[stream, turns] = cv2.Rodrigues(rotation)[0].ravel()
    return replace(hypothesis, errors=errors)
