"""Conversation groups: people who stay near each other and mostly face each other."""

import math

import numpy as np
from scipy.sparse.csgraph import connected_components

from headwise.arrays import Floats, Ints
from headwise.geometry.angles import direction
from headwise.records import positions

_PLACE_MEMORY_S, _BOND_MEMORY_S = 0.4, 1.0
_STILL_SPEED = 0.35
_FOCUS_M, _SHARED_SPACE_M = 0.6, 0.85  # talkers face a patch of floor between them
_FRONT = math.radians(70)
_JOIN, _LEAVE = 0.4, 0.2  # shares of recent time that a pair has faced each other


class Groups:
    def __init__(self, talking_distance: float) -> None:
        self._distance = talking_distance
        self._places: dict[int, Floats] = {}  # where each person has lately been
        self._bonds: dict[tuple[int, int], tuple[float, bool]] = {}

    def step(self, states: np.ndarray, dt: float) -> Ints:
        """For each row, the lowest id in its group, or 0."""
        ids, spots = states["id"].tolist(), positions(states)[:, :2]
        places = np.reshape(
            [self._places.get(i, s) for i, s in zip(ids, spots, strict=True)], (-1, 2)
        )
        places += (spots - places) * -math.expm1(-dt / _PLACE_MEMORY_S)
        self._places = dict(zip(ids, places, strict=True))
        is_still = np.linalg.norm(spots - places, axis=1) < _STILL_SPEED * _PLACE_MEMORY_S
        offsets = spots - spots[:, None]
        gaps = np.linalg.norm(offsets, axis=-1)
        ahead = np.einsum("ijk,ik->ij", offsets, direction(states["pan"])[:, :2])
        attends = (ahead > gaps * math.cos(_FRONT)) & is_still[:, None]
        foci = spots + _FOCUS_M * direction(states["pan"])[:, :2]
        attends &= np.linalg.norm(foci - foci[:, None], axis=-1) < _SHARED_SPACE_M
        is_near = np.triu(gaps < self._distance, 1)

        bonds, is_joined = {}, np.zeros_like(is_near)
        for i, j in np.argwhere(is_near).tolist():
            strength, was_joined = self._bonds.get((ids[i], ids[j]), (0.0, False))
            strength += (float(attends[i, j] and attends[j, i]) - strength) * -math.expm1(
                -dt / _BOND_MEMORY_S
            )
            is_joined[i, j] = strength > (_LEAVE if was_joined else _JOIN)
            bonds[ids[i], ids[j]] = strength, bool(is_joined[i, j])
        self._bonds = bonds
        groups = np.zeros(len(ids), int)
        if is_joined.any():
            labels = connected_components(is_joined, directed=False)[1]
            for label in np.flatnonzero(np.bincount(labels) > 1):
                groups[labels == label] = states["id"][labels == label].min()
        return groups
