"""CLEAR MOT (Bernardin and Stiefelhagen, 2008) and identity scores (Ristani et al., 2016)."""

import math
from collections import Counter
from dataclasses import dataclass

import numpy as np
from scipy.optimize import linear_sum_assignment
from scipy.spatial.distance import cdist

from headwise.arrays import Bools, Floats, Ints

GATE_M = 0.3


@dataclass(frozen=True)
class TrackingScores:
    """Counts are over all moments. MOTA and IDF1 are NaN where there is nothing to score."""

    mota: float
    idf1: float
    truths: int
    misses: int
    false_positives: int
    switches: int


class TrackingScorer:
    """Pairs tracks with true people, one moment at a time, and keeps the counts."""

    def __init__(self, gate_m: float = GATE_M) -> None:
        self._gate_m = gate_m
        self._track_of: dict[int, int] = {}  # the last that each person was paired with
        self._moments_near: Counter[tuple[int, int]] = Counter()  # by person and track
        self._truths = self._results = self._pairs = self._switches = 0

    def add(
        self, true_ids: Ints, true_points: Floats, track_ids: Ints, track_points: Floats
    ) -> tuple[Ints, Ints]:
        """Score one moment; return the indices of the paired people, and of their tracks."""
        people, tracks = true_ids.tolist(), track_ids.tolist()
        distances = cdist(true_points, track_points)
        near = distances <= self._gate_m
        candidates = np.argwhere(near).tolist()
        self._moments_near.update([(people[i], tracks[j]) for i, j in candidates])

        lasting: dict[int, int] = {}  # a pair lasts while it stays within the gate
        for i, j in candidates:
            if self._track_of.get(people[i]) == tracks[j]:
                lasting.setdefault(j, i)
        pairs = [(i, j) for j, i in lasting.items()]
        if len(pairs) < len(candidates):
            near[list(lasting.values()), :] = near[:, list(lasting)] = False
            for i, j in self._nearest_pairs(distances, near):
                self._switches += self._track_of.get(people[i], tracks[j]) != tracks[j]
                self._track_of[people[i]] = tracks[j]
                pairs.append((i, j))

        self._truths += len(people)
        self._results += len(tracks)
        self._pairs += len(pairs)
        indices = np.array(pairs, dtype=int).reshape(-1, 2)
        return indices[:, 0], indices[:, 1]

    def _nearest_pairs(self, distances: Floats, allowed: Bools) -> list[tuple[int, int]]:
        """As many allowed pairs as possible, and of those the nearest."""
        prohibitive = 1 + self._gate_m * min(distances.shape)
        rows, columns = linear_sum_assignment(np.where(allowed, distances, prohibitive))
        return [(i, j) for i, j in zip(rows, columns, strict=True) if allowed[i, j]]

    def scores(self) -> TrackingScores:
        misses, false_positives = self._truths - self._pairs, self._results - self._pairs
        errors, rows = misses + false_positives + self._switches, self._truths + self._results
        return TrackingScores(
            mota=1 - errors / self._truths if self._truths else math.nan,
            idf1=2 * self._identified() / rows if rows else math.nan,
            truths=self._truths,
            misses=misses,
            false_positives=false_positives,
            switches=self._switches,
        )

    def _identified(self) -> int:
        """Rows that are right when each person is given the one track that suits the whole run."""
        if not self._moments_near:
            return 0
        people, tracks = (
            np.unique(ids, return_inverse=True)[1] for ids in zip(*self._moments_near, strict=True)
        )
        moments = np.zeros((people.max() + 1, tracks.max() + 1), dtype=int)
        moments[people, tracks] = list(self._moments_near.values())
        return int(moments[linear_sum_assignment(moments, maximize=True)].sum())
