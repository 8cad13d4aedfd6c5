"""When one camera's word for a head is enough."""

import math

import numpy as np

from headwise.arrays import Floats
from headwise.geometry.coverage import coverage
from headwise.geometry.rig import MIN_CAMERAS, Rig
from headwise.room.occlusion import against_body
from headwise.room.track import Track, means

_WALL_MARGIN_M = 0.3
_APART_S = 0.5  # a chest leaves its place below the head only for a moment
_DISPLACED_M, _DISPLACED_LIKENESS = 2.5, 0.65
_MOST_BLIND_VIEWS = 2  # pillars seldom hide a head from more


class LoneHeads:
    def __init__(self, rig: Rig) -> None:
        self._rig = rig
        self._walls = coverage(rig).bounds + np.array([[-_WALL_MARGIN_M], [_WALL_MARGIN_M]])

    def is_in_room(self, spot: Floats) -> bool:
        """Heads in mirrors and behind windows are not."""
        is_within_walls = np.all((self._walls[0] < spot[:2]) & (spot[:2] < self._walls[1]))
        return bool(is_within_walls and self._rig.view_count(spot) >= MIN_CAMERAS)

    def is_somebody_new(self, track: Track, followed: list[Track]) -> bool:
        """Whether it is neither another's head, nor their chest, nor their displaced image."""
        others = [other for other in followed if other is not track]
        origin = self._rig.positions[track.cameras[0]]
        if against_body(origin, track.position, means(others)[:, :3]):
            track.against_body_at = track.seen_at
        return not (
            track.rival_ids
            or np.count_nonzero(track.is_missed_by) > _MOST_BLIND_VIEWS
            or track.seen_at - track.against_body_at < _APART_S
            or is_displaced(track, others)
        )


def is_displaced(track: Track, others: list[Track]) -> bool:
    """Whether its camera misses somebody nearby who looks like it, as a turned or late one does."""
    return len(track.cameras) == 1 and any(
        other.id
        and other.is_missed_by[track.cameras[0]]
        and math.dist(other.position, track.position) < _DISPLACED_M
        and other.colours.likeness(track.colours) > _DISPLACED_LIKENESS
        for other in others
    )
