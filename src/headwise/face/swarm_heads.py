"""Sightings in one level frame, sorted into heads and fused."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from headwise.arrays import Bools, Floats, Ints
from headwise.face.swarm_views import Sighting
from headwise.geometry.angles import separation, wrap

_GATE = 16.3  # χ² with three degrees of freedom, at 99.9%
# Views of one head disagree by more than their noise: on its size, and on where its middle is.
_SIZE_SLACK, _CENTRE_SLACK_M = 0.05, 0.025
_AGREEING_SPREADS, _ALWAYS_AGREEING = 3.0, np.radians(20)


@dataclass(frozen=True, eq=False)
class Head:
    """At most one sighting from each drone, and what they say together."""

    sightings: Sequence[Sighting]
    position: Floats
    covariance: Floats

    def direction(self) -> tuple[Floats, Floats]:
        """Pan and tilt, and their standard deviations."""
        angles = np.array([sighting.angles for sighting in self.sightings])
        spreads = np.array([sighting.angle_spreads for sighting in self.sightings])
        fused = np.array([agreed_angle(angles[:, k], spreads[:, k]) for k in range(2)])
        return fused[:, 0], fused[:, 1]


def find_heads(sightings: Sequence[Sighting]) -> list[Head]:
    """Each sighting joins one head. Those on which most drones agree are formed first."""
    if not sightings:
        return []
    points = np.array([sighting.head for sighting in sightings])
    covariances = np.array([sighting.covariance for sighting in sightings])
    drones = np.unique([sighting.drone for sighting in sightings], return_inverse=True)[1]
    shifts = np.array([sighting.size_shift for sighting in sightings])
    slack = shifts + [_SIZE_SLACK * sighting.distance * sighting.ray for sighting in sightings]
    loose = covariances + slack[:, :, None] * slack[:, None] + np.eye(3) * _CENTRE_SLACK_M**2
    gaps = _mahalanobis(points[:, None] - points, loose[:, None] + loose)

    heads, free = [], np.arange(len(sightings))
    while len(free):
        members = free[_best_group(gaps[free][:, free], drones[free])].tolist()
        while len(members) > 2:  # two may each suit the seed, and yet not each other
            centre, _ = _fused(points[members], loose[members], shifts[members])
            misses = _mahalanobis(points[members] - centre, loose[members])
            if misses.max() < _GATE:
                break
            del members[misses.argmax()]
        fused = _fused(points[members], covariances[members], shifts[members])
        heads.append(Head([sightings[index] for index in members], *fused))
        free = np.setdiff1d(free, members, assume_unique=True)
    return heads


def _best_group(gaps: Floats, drones: Ints) -> Bools:
    """Each sighting gathers the nearest of every other drone; the largest, tightest group wins."""
    count = len(gaps)
    is_own = drones == np.unique(drones)[:, None]
    by_drone = np.where(is_own, (gaps - np.eye(count))[:, None], np.inf)  # seed × drone × sighting
    seeds, which = np.nonzero(by_drone.min(axis=2) < _GATE)
    groups = np.zeros((count, count), bool)
    groups[seeds, by_drone.argmin(axis=2)[seeds, which]] = True
    looseness = np.sum((groups @ gaps) * groups, axis=1)
    return groups[np.lexsort((looseness, -groups.sum(axis=1)))[0]]


def agreed_angle(angles: Floats, spreads: Floats) -> tuple[float, float]:
    """The weighted mean of the largest group that agrees, and its standard deviation.

    Numbers count before certainty does, so that one view which is sure but wrong is outvoted.
    """
    reach = np.maximum(_AGREEING_SPREADS * np.hypot(spreads[:, None], spreads), _ALWAYS_AGREEING)
    agrees = separation(angles[:, None], angles) < reach
    # A vague view agrees with everybody, so it must not be what holds a group together.
    order = np.argsort(spreads, kind="stable")
    groups = np.eye(len(angles), dtype=bool)[order]  # one grows from each view
    suits = agrees[order]  # group × view: whether the view agrees with all members so far
    for index in order:
        groups[:, index] |= suits[:, index]
        suits &= agrees[index] | ~groups[:, index, None]
    kept = order[groups[groups.sum(axis=1).argmax(), order]]

    offsets = wrap(angles - angles[kept[0]])
    precisions = spreads[kept] ** -2
    variance = 1 / precisions.sum()
    mean = variance * precisions @ offsets[kept]
    if 2 * len(kept) <= len(angles):  # with no majority, the others may be right
        variance += np.mean(wrap(offsets - mean) ** 2)
    return float(wrap(angles[kept[0]] + mean)), float(np.sqrt(variance))


def _fused(points: Floats, covariances: Floats, shifts: Floats) -> tuple[Floats, Floats]:
    """Least squares for x and s in: point = x + s · shift + noise, with s a standard normal."""
    designs = np.dstack([np.broadcast_to(np.eye(3), covariances.shape), shifts])
    weighted = np.linalg.solve(covariances, designs)
    covariance = np.linalg.inv(np.einsum("nij,nik->jk", designs, weighted) + np.diag([0, 0, 0, 1]))
    return covariance[:3] @ np.einsum("nij,ni->j", weighted, points), covariance[:3, :3]


def _mahalanobis(offsets: Floats, covariances: Floats) -> Floats:
    """Squared."""
    return np.sum(offsets * np.linalg.solve(covariances, offsets[..., None])[..., 0], axis=-1)
