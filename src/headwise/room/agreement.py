"""One head's position from the views that agree on it."""

from dataclasses import dataclass

import numpy as np

from headwise.arrays import Floats, Ints
from headwise.geometry.triangulation import distance_to_rays, ray_information
from headwise.vision.describer import PRESENCE
from headwise.vision.sightings import Sightings

_RANGE_ERROR = 0.12  # relative, of a distance judged by apparent size
_VIEW_CAP = 6.0
_SIZE_LIMIT = 0.33  # in log: a head so much too large or small is somebody else's


@dataclass(frozen=True, eq=False)
class Fix:
    """A position, its inverse covariance, and the rows of the sightings that gave it.

    `score` sums their log odds of showing a head, each capped so that no one view decides.
    `spread` is the expected error of the clearest view's direction, and `crown` roughly the
    direction out of the top of the head.
    """

    position: Floats
    information: Floats
    rows: Ints
    score: float
    spread: float
    crown: Floats


class Evidence:
    """Each sighting as a Gaussian in space: sharp across its ray, vague along it."""

    def __init__(self, sightings: Sightings, shifts: Floats | float = 0.0) -> None:
        """`shifts` move the sightings of late or early cameras to the frame set's moment."""
        self._origins, self._rays = sightings.origins + shifts, sightings.rays
        heads = sightings.heads + shifts
        ranges = np.linalg.norm(heads - self._origins, axis=1)
        presence = sightings.found.presence
        log_sizes = np.log(sightings.found.size)
        self.is_plausible = np.abs(log_sizes) < _SIZE_LIMIT
        odds = np.minimum(sightings.found.outputs[:, PRESENCE], _VIEW_CAP)
        self._scores = odds - np.square(log_sizes / _RANGE_ERROR) / 2
        spreads = (0.008 + 0.001 * ranges) / np.maximum(presence, 0.1) ** 2
        along = (
            self._rays[:, :, None]
            * self._rays[:, None]
            / (_RANGE_ERROR * ranges)[:, None, None] ** 2
        )
        self._information = ray_information(self._rays, spreads) + along
        self._weighted = np.einsum("nij,nj->ni", self._information, heads)
        self._crowns, self._facing_spreads = sightings.crowns, sightings.found.spread
        self._tolerance = 0.035 + 0.008 * ranges  # room for a calibration that is half a degree off

    def fix(self, rows: Ints, expected: Floats) -> Fix | None:
        """Fuse the rows, dropping until the rest agree; of two that do not, `expected` picks."""
        while len(rows):
            information = self._information[rows].sum(axis=0)
            position = np.linalg.solve(information, self._weighted[rows].sum(axis=0))
            misses = distance_to_rays(position, self._origins[rows], self._rays[rows])
            if (misses < self._tolerance[rows]).all():
                score, crown = float(self._scores[rows].sum()), self._crowns[rows].sum(axis=0)
                spread = float(self._facing_spreads[rows].min())
                return Fix(position, information, rows, score, spread, crown / len(rows))
            if len(rows) == 2:
                misses = distance_to_rays(expected, self._origins[rows], self._rays[rows])
            rows = np.delete(rows, np.argmax(misses))
        return None
