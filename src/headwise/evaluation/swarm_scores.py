"""How well the swarm's results agree with the truth."""

import math
from dataclasses import dataclass

import numpy as np

from headwise.arrays import Floats
from headwise.face.swarm_tables import spreads
from headwise.face.tables import DEVIATIONS_90
from headwise.geometry.angles import separation
from headwise.records import NANOSECONDS

_SAME_PICTURE_NS = NANOSECONDS // 100


@dataclass(frozen=True)
class SwarmScores:
    """Mean absolute errors over the rows that met their truth; NaN if none did."""

    placed: float  # the share of true rows that have a result
    angle_error_deg: float
    range_error: float  # a share of the true range
    height_error_m: float
    angle_coverage: float  # the shares of errors within their 90% intervals
    range_coverage: float
    height_coverage: float
    too_close_agreement: float


def pair_drones(found: np.ndarray, truth: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The `DRONE_STATE` rows of both that are of the same drone and picture, in step."""
    in_found, in_truth = [np.zeros(0, int)], [np.zeros(0, int)]
    for drone in np.intersect1d(found["drone"], truth["drone"]):
        ours, theirs = (np.flatnonzero(rows["drone"] == drone) for rows in (found, truth))
        theirs = theirs[np.argsort(truth["stamp_ns"][theirs])]
        found_ns, true_ns = found["stamp_ns"][ours], truth["stamp_ns"][theirs]
        nearest = np.searchsorted(true_ns[:-1] + np.diff(true_ns) // 2, found_ns)
        is_met = np.abs(true_ns[nearest] - found_ns) <= _SAME_PICTURE_NS
        in_found.append(ours[is_met])
        in_truth.append(theirs[nearest[is_met]])
    return found[np.concatenate(in_found)], truth[np.concatenate(in_truth)]


def place_errors(found: np.ndarray, true: np.ndarray) -> Floats:
    """Absolute errors of angle, range and height, for paired rows (N × 3)."""
    lengths = (np.abs(found[name] - true[name]) for name in ("range", "height"))
    return np.column_stack([separation(found["angle"], true["angle"]), *lengths])


def score_swarm(results: np.ndarray, truth: np.ndarray) -> SwarmScores:
    """Score `DRONE_STATE` rows."""
    found, true = pair_drones(results, truth)
    if not len(found):
        return SwarmScores(0.0 if len(truth) else math.nan, *[math.nan] * 7)
    errors = place_errors(found, true)
    angle, distance, height = np.mean(errors <= DEVIATIONS_90 * spreads(found), axis=0).tolist()
    return SwarmScores(
        placed=len(found) / len(truth),
        angle_error_deg=math.degrees(errors[:, 0].mean()),
        range_error=float(np.mean(errors[:, 1] / true["range"])),
        height_error_m=float(errors[:, 2].mean()),
        angle_coverage=angle,
        range_coverage=distance,
        height_coverage=height,
        too_close_agreement=float(np.mean(found["too_close"] == true["too_close"])),
    )
