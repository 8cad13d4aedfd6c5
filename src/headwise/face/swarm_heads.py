"""Sightings in one level frame, sorted into heads and fused."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from headwise.arrays import Floats
from headwise.face.swarm_views import Sighting
from headwise.geometry.angles import separation, wrap

_GATE = 16.3  # χ² with three degrees of freedom, at 99.9%
# Views of one head disagree by more than their noise: on its size, and on where its middle is.
_SIZE_SLACK, _CENTRE_SLACK_M = 0.05, 0.025
_AGREEING_SPREADS, _ALWAYS_AGREEING = 3.0, np.radians(20)
_SHARED_ERROR = 0.2  # the correlation between views' errors, since they look at the same face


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
    drones = np.array([sighting.drone for sighting in sightings])
    shifts = np.array([sighting.size_shift for sighting in sightings])
    slack = shifts + [_SIZE_SLACK * sighting.distance * sighting.ray for sighting in sightings]
    loose = covariances + slack[:, :, None] * slack[:, None] + np.eye(3) * _CENTRE_SLACK_M**2
    gaps = _mahalanobis(points[:, None] - points, loose[:, None] + loose)

    def gathered(seed: int) -> list[int]:
        """The free sightings nearest to the seed, one for each drone."""
        nearest: dict[str, int] = {drones[seed]: seed}
        for index in sorted(free, key=lambda index: gaps[seed, index]):
            if gaps[seed, index] < _GATE:
                nearest.setdefault(drones[index], index)
        return list(nearest.values())

    heads, free = [], list(range(len(sightings)))
    while free:
        members = min(map(gathered, free), key=lambda m: (-len(m), gaps[np.ix_(m, m)].sum()))
        while len(members) > 2:  # two may each suit the seed, and yet not each other
            centre, _ = _fused(points[members], loose[members], shifts[members])
            misses = _mahalanobis(points[members] - centre, loose[members])
            if misses.max() < _GATE:
                break
            del members[misses.argmax()]
        fused = _fused(points[members], covariances[members], shifts[members])
        heads.append(Head([sightings[index] for index in members], *fused))
        free = [index for index in free if index not in members]
    return heads


def agreed_angle(angles: Floats, spreads: Floats) -> tuple[float, float]:
    """The weighted mean of the largest group that agrees, and its standard deviation.

    Numbers count before certainty does, so that one view which is sure but wrong is outvoted.
    """
    reach = np.maximum(_AGREEING_SPREADS * np.hypot(spreads[:, None], spreads), _ALWAYS_AGREEING)
    agrees = separation(angles[:, None], angles) < reach
    # A vague view agrees with everybody, so it must not be what holds a group together.
    order = np.argsort(spreads, kind="stable")
    groups = []
    for seed in order:
        group = [seed]
        for index in order:
            if index != seed and agrees[index, group].all():
                group.append(index)
        groups.append(group)
    kept = max(groups, key=len)

    offsets = wrap(angles - angles[kept[0]])
    weights = spreads[kept] ** -2 / np.sum(spreads[kept] ** -2)
    mean, parts = weights @ offsets[kept], weights * spreads[kept]
    variance = (1 - _SHARED_ERROR) * np.sum(parts**2) + _SHARED_ERROR * np.sum(parts) ** 2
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
