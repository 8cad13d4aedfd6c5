"""Conversation groups: people who stop near each other and face a shared patch of floor."""

import math

import numpy as np

from headwise.arrays import Bools, Ints
from headwise.room.roster import carried

_PACE_MEMORY_S = 0.25
_STILL_SPEED, _WALKING_SPEED = 0.15, 0.35  # between them, somebody only shifts their weight
_FRONT = math.radians(80)
_FOCUS, _SHARED_SPACE = 0.22, 0.56  # in talking distances: a patch so far ahead, and so wide
# A bond forms quickly, outlasts a glance aside, and ends as soon as one of the two walks off.
_FORMING_S, _FADING_S, _PARTING_S = 0.35, 4.0, 0.08
_JOIN, _LEAVE = 0.4, 0.2


class Groups:
    """Spots and directions on the floor are complex numbers here."""

    def __init__(self, talking_distance: float) -> None:
        self._distance = talking_distance
        self._ids: list[int] = []
        self._places = np.zeros(0, complex)  # where each person has lately been
        self._bonds = np.zeros((0, 0))
        self._is_joined = np.zeros((0, 0), bool)

    def step(self, states: np.ndarray, dt: float) -> Ints:
        """For each row, the lowest id in its group, or 0."""
        before, ids = self._ids, states["id"].tolist()
        spots, facings = states["x"] + 1j * states["y"], np.exp(1j * states["pan"])
        was_here = carried(np.ones(len(before), bool), before, ids, 0)
        places = np.where(was_here, carried(self._places, before, ids, 0), spots)
        # Behind a steady walker, a place trails by their speed times the memory, at any rate.
        self._places = places + (spots - places) * dt / (dt + _PACE_MEMORY_S)
        speeds = np.abs(spots - self._places) / _PACE_MEMORY_S
        paces = np.maximum(speeds, speeds[:, None])

        offsets, foci = spots - spots[:, None], spots + _FOCUS * self._distance * facings
        gaps = np.abs(offsets)
        faces = (offsets * facings[:, None].conj()).real > gaps * math.cos(_FRONT)
        talks = faces & faces.T & (paces < _STILL_SPEED)
        talks &= np.abs(foci - foci[:, None]) < _SHARED_SPACE * self._distance
        lags = np.where(talks, _FORMING_S, np.where(paces > _WALKING_SPEED, _PARTING_S, _FADING_S))

        bonds = carried(self._bonds, before, ids, 0, 1)
        self._bonds = (bonds - (talks - bonds) * np.expm1(-dt / lags)) * (gaps < self._distance)
        was_joined = carried(self._is_joined, before, ids, 0, 1)
        self._is_joined, self._ids = self._bonds > np.where(was_joined, _LEAVE, _JOIN), ids
        return _lowest_linked(states["id"].astype(int), self._is_joined)


def _lowest_linked(ids: Ints, is_joined: Bools) -> Ints:
    lowest = ids
    for _ in ids:
        reached = np.where(is_joined, lowest, lowest[:, None]).min(axis=1)
        if np.all(reached >= lowest):
            break
        lowest = np.minimum(reached, lowest)
    return lowest * is_joined.any(axis=1)
