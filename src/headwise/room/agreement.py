"""One head's position from the views that agree on it."""

import math
from dataclasses import dataclass

import numpy as np

from headwise.arrays import Bools, Floats, Ints
from headwise.compiled import compiled
from headwise.geometry.triangulation import distance_to_rays, ray_information
from headwise.vision.describer import PRESENCE
from headwise.vision.sightings import Sightings

_RANGE_ERROR = 0.05  # relative, of a distance judged by the apparent size of a known head
_RANGE_ERROR_PER_SPREAD = 0.2  # a head whose direction is hard to read is hard to size too
_SIZE_SPREAD = 0.12  # in log, between people, hats and hair
_FAINT_DOUBT, _FAINT_ODDS = 6.0, 1.5  # a faint head is mostly hidden, and badly centred
_IN_LINE = 1.5  # tolerances
_FACING_SLACK, _CONTRADICTION = math.radians(30), 2.0
_VIEW_CAP = 6.0
_SIZE_LIMIT = 0.33  # in log: a head so much too large or small is somebody else's


@dataclass(frozen=True, eq=False)
class Fix:
    """A head as the sightings in `rows` show it together."""

    position: Floats
    information: Floats  # the position's inverse covariance
    rows: Ints
    score: float  # the views' log odds of showing a head, each capped so that no one decides
    clarity: float  # the best view's log odds, uncapped
    spread: float  # the expected error of `facing`
    facing: Floats  # by the view that reads it best
    crown: Floats  # roughly out of the top of the head
    log_sizes: Floats  # in each view, of the head over an average one, if it is at `position`


class Evidence:
    """Each sighting as a Gaussian in space: sharp across its ray, vague along it."""

    def __init__(
        self, sightings: Sightings, shifts: Floats | float = 0.0, log_sizes: Floats | float = 0.0
    ) -> None:
        """`shifts` move the sightings of late or early cameras to the frame set's moment.

        `log_sizes` say how much larger than average each head is known to be.
        """
        self._origins, self._rays = sightings.origins + shifts, sightings.rays
        found = sightings.found
        self._average_ranges = np.linalg.norm(sightings.heads - sightings.origins, axis=1)
        ranges = self._average_ranges * np.exp(log_sizes)
        surprises = np.log(found.size) - log_sizes
        self.is_plausible = np.abs(surprises) < _SIZE_LIMIT
        self._odds = found.outputs[:, PRESENCE]
        self._scores = np.minimum(self._odds, _VIEW_CAP) - np.square(surprises / _SIZE_SPREAD) / 2
        self._doubts = 1 + _FAINT_DOUBT * np.exp(
            -np.maximum(self._odds, 0) / _FAINT_ODDS, dtype=float
        )
        across = (0.008 + 0.001 * ranges) * self._doubts
        range_errors = _RANGE_ERROR + _RANGE_ERROR_PER_SPREAD * found.spread
        along = self._rays / (range_errors * ranges * self._doubts)[:, None]
        self._information = ray_information(self._rays, across) + along[:, None] * along[..., None]
        self._heads = self._origins + self._rays * ranges[:, None]
        self._crowns, self._facings, self._spreads = (
            sightings.crowns,
            sightings.facing,
            found.spread,
        )
        self._tolerance = 0.055 + 0.005 * ranges  # for cameras 10 cm or half a degree off

    def agrees(self, positions: Floats) -> Bools:
        """Whether each sighting's ray passes through its row of `positions`."""
        return distance_to_rays(positions, self._origins, self._rays) < self._tolerance

    def misfits(self, heads: Floats, log_sizes: Floats) -> Floats:
        """Sightings × heads: how badly each head's place and size suit each sighting, as a χ².

        It is infinite for a head that is well off the ray.
        """
        reach = heads - self._origins[:, None]
        ranges = np.abs(np.einsum("nkj,nj->nk", reach, self._rays))
        misses = np.einsum("nkj,nkj->nk", reach, reach) - ranges**2
        misses /= self._tolerance[:, None] ** 2
        surprises = np.log(ranges / self._average_ranges[:, None]) - log_sizes
        misfits = 4 * misses + np.square(surprises / _RANGE_ERROR) / 2
        return np.where(misses < _IN_LINE**2, misfits, np.inf)

    def fix(self, rows: Ints, misfits: Floats | None = None) -> Fix | None:
        """Fuse the rows, dropping until the rest agree. Of two that do not, the less fit goes."""
        if not len(rows):
            return None
        faults = self._doubts + (0.0 if misfits is None else misfits)
        gaussians = self._heads, self._rays, self._information, self._tolerance
        position, information, rows = _fuse(rows, *gaussians, self._facings, self._spreads, faults)
        ranges = ((position - self._origins[rows]) * self._rays[rows]).sum(axis=1)
        log_sizes = np.log(np.abs(ranges) / self._average_ranges[rows])
        best = rows[self._spreads[rows].argmin()]
        return Fix(
            position,
            information * self._doubts[rows].min(),  # faint views yield mainly to clearer ones
            rows,
            score=float(self._scores[rows].sum()),
            clarity=float(self._odds[rows].max()),
            spread=float(self._spreads[best]),
            facing=self._facings[best],
            crown=self._crowns[rows].sum(axis=0) / len(rows),
            log_sizes=log_sizes,
        )


@compiled
def _fuse(
    rows: Ints,
    heads: Floats,
    rays: Floats,
    weights: Floats,
    tolerance: Floats,
    facings: Floats,
    spreads: Floats,
    faults: Floats,
) -> tuple[Floats, Floats, Ints]:
    """Position, information and the rows kept."""
    kept, count = rows.copy(), len(rows)
    while True:
        information, weighted = np.zeros((3, 3)), np.zeros(3)
        for n in kept[:count]:
            for i in range(3):
                for j in range(3):
                    information[i, j] += weights[n, i, j]
                    weighted[i] += weights[n, i, j] * heads[n, j]
        position = _solve(information, weighted)
        worst, worst_offence = 0, 0.0
        for k in range(count):
            n = kept[k]
            offence = _squared_miss(position, heads[n], rays[n]) / tolerance[n] ** 2
            if 2 * _contradictions(n, kept[:count], facings, spreads) >= count:
                offence += _CONTRADICTION
            if offence > worst_offence:
                worst, worst_offence = k, offence
        if worst_offence < 1 or count == 1:
            return position, information, kept[:count]
        if count == 2:
            worst = int(faults[kept[1]] > faults[kept[0]])
        count -= 1
        for k in range(worst, count):
            kept[k] = kept[k + 1]


@compiled
def _contradictions(row: int, rows: Ints, facings: Floats, spreads: Floats) -> int:
    """Rays to two people can cross, but then seldom show them facing the same way."""
    count = 0
    for other in rows:
        allowed = min(_FACING_SLACK + 2 * (spreads[row] + spreads[other]), math.pi)
        alike = 0.0
        for axis in range(3):
            alike += facings[row, axis] * facings[other, axis]
        count += alike < math.cos(allowed)
    return count


@compiled
def _squared_miss(point: Floats, on_line: Floats, direction: Floats) -> float:
    x, y, z = point[0] - on_line[0], point[1] - on_line[1], point[2] - on_line[2]
    along = x * direction[0] + y * direction[1] + z * direction[2]
    return float(x * x + y * y + z * z - along * along)


@compiled
def _solve(matrix: Floats, vector: Floats) -> Floats:
    """Cramer's rule for a symmetric 3 × 3; numba's own solver would load scipy into each node."""
    solution, determinant = np.zeros(3), 0.0
    for i in range(3):
        for j in range(3):
            a, b, c, d = (i + 1) % 3, (i + 2) % 3, (j + 1) % 3, (j + 2) % 3
            cofactor = matrix[a, c] * matrix[b, d] - matrix[a, d] * matrix[b, c]
            solution[i] += cofactor * vector[j]
            determinant += cofactor * matrix[i, j] / 3
    for i in range(3):
        solution[i] /= determinant
    return solution
