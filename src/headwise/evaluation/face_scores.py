"""How well one camera's faces agree with the truth."""

import math
from dataclasses import dataclass

import numpy as np
from scipy.optimize import linear_sum_assignment

from headwise.arrays import Floats, Ints
from headwise.face.tables import DEVIATIONS_90

_GATE_WIDTHS = 0.75


@dataclass(frozen=True)
class PoseScores:
    """Mean absolute errors, and the shares of them within their 90% intervals."""

    yaw_error_deg: float
    tilt_error_deg: float
    distance_error: float  # a share of the true distance
    yaw_coverage: float
    tilt_coverage: float
    distance_coverage: float


def pair_faces(truth: np.ndarray, found: np.ndarray) -> tuple[Ints, Ints]:
    """Indices of rows that show the same face, by their `u` and `v` and the true `width`."""
    gaps = np.hypot(truth["u"][:, None] - found["u"], truth["v"][:, None] - found["v"])
    is_near = gaps < _GATE_WIDTHS * truth["width"][:, None]
    in_truth, in_found = linear_sum_assignment(np.where(is_near, gaps, 1e9))
    kept = is_near[in_truth, in_found]
    return in_truth[kept], in_found[kept]


def score_poses(states: np.ndarray, truth: Floats) -> PoseScores:
    """Score `FACE_STATE` rows against as many rows of yaw, tilt and distance."""
    if not len(states):
        return PoseScores(*[math.nan] * 6)
    names = ("yaw", "tilt", "distance")
    misses = np.abs(np.column_stack([states[name] for name in names]) - truth)
    spreads = np.column_stack([states[f"{name}_spread"] for name in names])
    errors = [*np.degrees(misses[:, :2].mean(axis=0)), np.mean(misses[:, 2] / truth[:, 2])]
    coverages = np.mean(misses <= DEVIATIONS_90 * spreads, axis=0)
    return PoseScores(*map(float, [*errors, *coverages]))
