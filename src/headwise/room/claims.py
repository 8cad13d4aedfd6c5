"""Which of the tracks' sightings are truly theirs, where several people are in line."""

import numpy as np

from headwise.arrays import Bools, Floats, Ints
from headwise.geometry.rig import MIN_CAMERAS
from headwise.room.agreement import Evidence, Fix
from headwise.room.appearance import MIN_PRESENCE
from headwise.room.track import Track, means
from headwise.vision.describer import PRESENCE
from headwise.vision.sightings import Sightings

_FAR_M, _FAR_ODDS = 0.15, 3.0  # a head far from its track must be clear
_ABSENT_ODDS, _MIN_LONE_SCORE = -3.0, 1.0
_RIVAL_MISFIT, _STANDING_CREDIT, _WITNESS_CREDIT = 25.0, 8.0, 2.0  # in units of χ²


class Claims:
    """Sighting n is camera `cameras[n]`'s look for `tracks[people[n]]`.

    The size of a head tells which of two in line is the one seen. Where it leaves doubt, the head
    goes to whoever is also seen where nobody else is, as the other may be a crossing of two rays.
    """

    def __init__(
        self, tracks: list[Track], people: Ints, cameras: Ints, seen: Sightings, lags: Floats
    ) -> None:
        self._tracks, self.people, self.cameras = tracks, people, cameras
        expected = means(tracks)
        log_sizes = np.array([track.log_sizes for track in tracks]).T
        shifts = -expected[people, 3:] * lags[cameras, None]
        self._evidence = evidence = Evidence(seen, shifts, log_sizes[cameras, people])
        odds = seen.found.outputs[:, PRESENCE]
        self._is_near = np.square(seen.guesses - expected[people, :3]).sum(axis=1) < _FAR_M**2
        self.is_absent = odds < _ABSENT_ODDS
        self.is_head = evidence.is_plausible & (seen.found.presence > MIN_PRESENCE)
        self.is_head &= self._is_near | (odds > _FAR_ODDS)

        misfits = evidence.misfits(expected[:, :3], log_sizes[cameras])
        own = np.arange(len(people)), people
        self._misfits = np.minimum(misfits[own], 2 * _RIVAL_MISFIT)
        is_person = np.array([track.id > 0 for track in tracks])
        self._is_rival = (misfits < _RIVAL_MISFIT) & is_person
        self._is_rival[own] = False
        self._is_contested = self._is_rival.any(axis=1)
        if self._is_contested.any():
            self.is_head &= ~self._is_anothers(misfits, is_person)
            self.is_head &= self._is_near | ~self._is_contested

    def fix(self, person: int, is_usable: Bools, may_leap: bool) -> Fix | None:
        """One camera alone moves a track far only if it `may_leap`."""
        fix = self._evidence.fix(np.flatnonzero(is_usable & (self.people == person)), self._misfits)
        if fix is None or len(fix.rows) >= MIN_CAMERAS:
            return fix
        is_sound = fix.score >= _MIN_LONE_SCORE and (may_leap or self._is_near[fix.rows[0]])
        return fix if is_sound else None

    def undisputed_cameras(self, fix: Fix) -> list[int]:
        """Those whose sighting could be nobody else's."""
        return self.cameras[fix.rows[~self._is_contested[fix.rows]]].tolist()

    def rival_ids(self, fix: Fix) -> set[int]:
        """Of the people whose heads these sightings could be instead."""
        return {self._tracks[rival].id for rival in self._is_rival[fix.rows].nonzero()[1]}

    def agree_with(self, positions: Floats) -> Bools:
        """Whether each sighting shows a head at its own track's row of `positions`."""
        return self.is_head & self._evidence.agrees(positions[self.people])

    def _is_anothers(self, misfits: Floats, is_person: Bools) -> Bools:
        undisputed = self.people[self.is_head & ~self._is_contested]
        witnesses = np.bincount(undisputed, minlength=len(is_person))
        credits = _STANDING_CREDIT * np.array([track.standing for track in self._tracks])
        credits += _WITNESS_CREDIT * np.minimum(witnesses, MIN_CAMERAS)
        # A candidate may be a better fix on somebody whom no second view holds in place.
        is_held = (witnesses >= MIN_CAMERAS) | [len(t.cameras) >= MIN_CAMERAS for t in self._tracks]
        is_claim = self._is_rival & (is_person[self.people, None] | is_held)
        best_claims = np.where(is_claim, misfits - credits, np.inf).min(axis=1)
        return best_claims < self._misfits - credits[self.people]
