"""Whose head a camera sees, where several tracks are in line."""

from dataclasses import dataclass

import numpy as np

from headwise.arrays import Bools, Floats, Ints
from headwise.room.track import Track

# All in units of χ².
_RIVAL_MISFIT = 25.0
_STANDING_CREDIT, _WITNESS_CREDIT = 8.0, 2.0


@dataclass(frozen=True, eq=False)
class Contests:
    """One row for each sighting."""

    is_rival: Bools  # a column for each track: it could be that person's head instead
    is_lost: Bools  # it is rather somebody else's
    own_misfits: Floats

    @property
    def is_contested(self) -> Bools:
        return self.is_rival.any(axis=1)


def contests(misfits: Floats, owners: Ints, is_head: Bools, tracks: list[Track]) -> Contests:
    """Settle the sightings that `owners` made, given how badly each of `tracks` suits each.

    The size of a head tells which of two in line is the one seen. Where it leaves doubt, the head
    goes to whoever is also seen where nobody else is, as the other may be a crossing of two rays.
    """
    rows, is_person = np.arange(len(owners)), np.array([track.id > 0 for track in tracks])
    own_misfits = np.minimum(misfits[rows, owners], 2 * _RIVAL_MISFIT)
    others = np.where(is_person, misfits, np.inf)
    others[rows, owners] = np.inf
    is_rival = others < _RIVAL_MISFIT
    witnesses = np.bincount(owners[is_head & ~is_rival.any(axis=1)], minlength=len(tracks))
    credits = _STANDING_CREDIT * np.array([track.standing for track in tracks])
    credits += _WITNESS_CREDIT * np.minimum(witnesses, 2)
    # A candidate may be a better fix on somebody whom nothing else holds in place.
    is_claim = is_rival & (is_person[owners, None] | (witnesses > 0))
    claims = np.where(is_claim, others - credits, np.inf).min(axis=1)
    return Contests(is_rival, claims < own_misfits - credits[owners], own_misfits)
