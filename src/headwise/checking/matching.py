"""Which sightings in different views are one head, and how well they agree on it.

Scores are rough log odds against a chance meeting of rays. A view gains for passing close to the
head, for showing it at the size that its distance implies, and for seeing it face the same way.
"""

import math

import numpy as np

from headwise.arrays import Bools, Floats, Ints
from headwise.checking.timeline import RANGE, WEIGHT
from headwise.compiled import compiled

MISS_M, MISS_PER_M, MISS_TAIL = 0.006, 0.002, 1.7
"""A ray loses MISS_TAIL × log(1 + (miss / scale)²), at a scale of MISS_M + MISS_PER_M × range."""

_SIZE_ERROR = 0.18  # in log; heads differ, and so do their measurements
_VIEW_GAIN, _HEAD_COST = 6.0, 7.0
_WIDEST_MISS = 5.5  # scales, by which a view has lost all its gain


@compiled
def match_heads(
    sightings: Floats, origins: Floats, slack: float
) -> tuple[Floats, Ints, Floats, Floats]:
    """Group sightings (moments × streams × slots × columns, in the world), best heads first.

    `slack` widens the allowed miss. Returns each head's position; its moment, followed by its
    slot in each stream or -1; its score; and what the total would lose without each stream.
    """
    moments, streams, slots = sightings.shape[:3]
    most = moments * streams * slots // 2
    points, scores = np.empty((most, 3)), np.empty(most)
    members = np.empty((most, 1 + streams), np.int64)
    worth, gains, count = np.zeros(streams), np.zeros(streams), 0
    seeds = np.empty((streams * slots * streams * slots // 2, 4), np.int64)
    promise, point, chosen = np.empty(len(seeds)), np.empty(3), np.empty(streams, np.int64)
    for moment in range(moments):
        seen = sightings[moment]
        is_free, seed_count = seen[:, :, WEIGHT] > 0, 0
        for i in range(streams):
            for j in range(i):
                for a in range(slots):
                    for b in range(slots if is_free[i, a] else 0):
                        if is_free[j, b] and _meet(seen, origins, i, a, j, b, slack, point):
                            seed = seeds[seed_count]
                            seed[0], seed[1], seed[2], seed[3] = i, a, j, b
                            score = _gather(
                                seen, origins, is_free, seed, point, slack, chosen, gains
                            )
                            promise[seed_count] = score
                            seed_count += score > 0
        for index in np.argsort(-promise[:seed_count]):
            i, a, j, b = seeds[index]
            if is_free[i, a] and is_free[j, b]:
                _meet(seen, origins, i, a, j, b, slack, point)
                score = _gather(seen, origins, is_free, seeds[index], point, slack, chosen, gains)
                if score > 0:
                    scores[count], members[count, 0] = score, moment
                    for k in range(3):
                        points[count, k] = point[k]
                    for k in range(streams):
                        members[count, 1 + k] = chosen[k]
                        if chosen[k] >= 0:
                            is_free[k, chosen[k]] = False
                            worth[k] += gains[k]
                    count += 1
    return points[:count], members[:count], scores[:count], worth


@compiled
def _meet(
    seen: Floats, origins: Floats, i: int, a: int, j: int, b: int, slack: float, point: Floats
) -> bool:
    """Put in `point` where two rays come closest, and say whether that could be a head.

    Their apparent sizes settle it where the rays are nearly parallel.
    """
    cosine = along_i = along_j = 0.0
    for k in range(3):
        step = origins[j, k] - origins[i, k]
        cosine += seen[i, a, k] * seen[j, b, k]
        along_i += step * seen[i, a, k]
        along_j -= step * seen[j, b, k]
    range_i, range_j = seen[i, a, RANGE], seen[j, b, RANGE]
    miss = 2 * slack * (MISS_M + MISS_PER_M * (range_i + range_j) / 2)
    pull_i, pull_j = (miss / _SIZE_ERROR / range_i) ** 2, (miss / _SIZE_ERROR / range_j) ** 2
    along_i, along_j = along_i + pull_i * range_i, along_j + pull_j * range_j
    determinant = (1 + pull_i) * (1 + pull_j) - cosine * cosine
    s = ((1 + pull_j) * along_i + cosine * along_j) / determinant
    t = ((1 + pull_i) * along_j + cosine * along_i) / determinant
    gap = 0.0
    for k in range(3):
        first, second = origins[i, k] + s * seen[i, a, k], origins[j, k] + t * seen[j, b, k]
        point[k] = (first + second) / 2
        gap += (first - second) ** 2
    return gap < (4 * miss) ** 2 and 0.6 < s / range_i < 1.7 and 0.6 < t / range_j < 1.7


@compiled
def _gather(
    seen: Floats,
    origins: Floats,
    is_free: Bools,
    seed: Ints,
    point: Floats,
    slack: float,
    chosen: Ints,
    gains: Floats,
) -> float:
    """The score of a head at `point`; each stream's best slot and gain go in the last two."""
    i, a, j, b = seed[0], seed[1], seed[2], seed[3]
    total, views, weights = -_HEAD_COST, 0, 0.0
    for k in range(len(origins)):
        x, y, z = point[0] - origins[k, 0], point[1] - origins[k, 1], point[2] - origins[k, 2]
        squared = x * x + y * y + z * z
        distance = math.sqrt(squared)
        variance = (slack * (MISS_M + MISS_PER_M * distance)) ** 2
        chosen[k], gains[k] = -1, 0.0
        for slot in range(seen.shape[1]):
            if not is_free[k, slot] or (k == i and slot != a) or (k == j and slot != b):
                continue
            along = x * seen[k, slot, 0] + y * seen[k, slot, 1] + z * seen[k, slot, 2]
            miss_squared = (squared - along * along) / variance
            if along > 0 and miss_squared < _WIDEST_MISS**2:
                gain = _VIEW_GAIN - MISS_TAIL * math.log1p(miss_squared)
                gain -= (math.log(distance / seen[k, slot, RANGE]) / _SIZE_ERROR) ** 2 / 2
                if k != i:
                    cosine = 0.0
                    for column in range(3, 6):
                        cosine += seen[k, slot, column] * seen[i, a, column]
                    gain += min(max(4 * (cosine - 0.6), -2.0), 1.0)
                if gain > gains[k]:
                    chosen[k], gains[k] = slot, gain
        if chosen[k] >= 0:
            total, views = total + gains[k], views + 1
            weights += seen[k, chosen[k], WEIGHT]
    if chosen[i] < 0 or chosen[j] < 0:
        return 0.0
    for k in range(len(origins)):
        gains[k] = weights / views * (total if views == 2 else gains[k])
    return weights / views * total
