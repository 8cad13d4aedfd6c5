"""The life of tracks: who is believed, who comes back, who is a double, and who has gone."""

from collections.abc import Callable

import numpy as np

from headwise.room.occlusion import inside_body
from headwise.room.settings import TrackerSettings
from headwise.room.track import Track

_DOUBLE_M = 0.17  # two heads cannot be nearer than this
_LONE_DOUBLE_M = 0.35  # one camera judges distance no better
_BRISK_SPEED, _SLACK_M = 1.5, 0.5
_HELD_S, _MISSED_S = 0.3, 2.0
# How alike the colours must be, by how far a head has moved, in metres, while nobody saw it.
_DOUBTS_M, _LIKENESSES = (0.15, 0.35, 1.0), (0.0, 0.35, 0.62)
_DOUBT_SPEED, _GLIMPSE_S, _RIVAL_CREDIT = 0.2, 0.08, 0.25


class Tracks:
    """`people` are reported, `candidates` are on trial, and the lost wait to be recognised."""

    def __init__(self, settings: TrackerSettings) -> None:
        self._settings = settings
        self.people: list[Track] = []
        self.candidates: list[Track] = []
        self._lost: list[Track] = []
        self._last_id = 0

    @property
    def followed(self) -> list[Track]:
        return self.people + self.candidates

    def are_calm(self, time: float) -> bool:
        """Whether two views hold everybody, and nobody has just come or gone missing."""
        return (
            bool(self.people)
            and all(time - t.fixed_at < _HELD_S < time - t.started_at for t in self.people)
            and all(time - track.seen_at > _MISSED_S for track in self._lost)
        )

    def clear(self) -> None:
        """Forget everybody. Ids are not used again."""
        self.people, self.candidates, self._lost = [], [], []

    def review(self, time: float, may_stand_alone: Callable[[Track], bool]) -> None:
        """Set aside who has gone or doubles another, and believe the candidates who earned it."""
        settings = self._settings
        kept: list[Track] = []
        for track in sorted(self.people, key=lambda t: (-t.fixed_at, -t.seen_at, t.id)):
            is_gone = track.unexplained_s > settings.coast_time or track.is_ghost(time)
            is_doubled = _doubles(track, kept, _DOUBLE_M, in_body_too=track.is_weak)
            (self._lost if is_gone or is_doubled else kept).append(track)
        self.people = kept
        self._lost = [t for t in self._lost if time - t.seen_at <= settings.memory_time]
        del self._lost[: -settings.max_people]

        waiting: list[Track] = []
        for track in sorted(self.candidates, key=lambda t: -t.support):
            is_fixed = track.fixed_at == time
            steady = [p for p in self.people if (p.fixed_at if is_fixed else p.seen_at) == time]
            apart_m = _LONE_DOUBLE_M if track.is_lone else _DOUBLE_M
            if track.has_failed_trial(time) or _doubles(track, steady + waiting, apart_m, True):
                continue
            is_believed = track.is_borne_out(time) or (
                track.is_lifelike(time) and may_stand_alone(track)
            )
            if not (is_believed and self._admit(track, time)):
                waiting.append(track)
        self.candidates = waiting[: settings.max_people]
        self.people.sort(key=lambda track: track.id)

    def _admit(self, track: Track, time: float) -> bool:
        """Give a candidate the id of the missing person whom it suits best, or a new one."""
        missing = [known for known in self.people + self._lost if _may_be(known, track, time)]
        suited = [known for known in missing if _suitability(known, track, time) > 0]
        if suited:
            known = max(suited, key=lambda known: _preference(known, track, time))
            (self.people if known in self.people else self._lost).remove(known)
            track.succeed(known)
        elif len(self.people) < self._settings.max_people:
            track.id = self._last_id = self._last_id + 1
        else:
            return False
        self.people.append(track)
        return True


def _doubles(track: Track, others: list[Track], apart_m: float, in_body_too: bool) -> bool:
    """Whether a track sits on another's head or, as a hand or a printed shirt would, body."""
    heads = np.array([other.position for other in others]).reshape(-1, 3)
    is_on_head = (np.square(heads - track.position).sum(axis=1) < apart_m**2).any()
    return bool(is_on_head or (in_body_too and inside_body(track.position, heads)))


def _may_be(known: Track, found: Track, time: float) -> bool:
    """Somebody who is in sight is elsewhere, unless the candidate is seen better."""
    if found.fixed_at == time:
        return known.fixed_at < time - _GLIMPSE_S or known.seen_at < time
    return known.seen_at < time - _GLIMPSE_S


def _suitability(known: Track, found: Track, time: float) -> float:
    """Positive if they can be one person. The further apart, the more their colours must agree."""
    places = np.array([known.fixed_position, known.seen_position, known.position])
    distances = np.linalg.norm(found.position - places, axis=1)
    away = time - np.array([max(known.fixed_at, known.started_at), known.seen_at, known.seen_at])
    if np.all(distances > _SLACK_M + _BRISK_SPEED * away):
        return -1.0
    needed = np.interp(np.min(distances + _DOUBT_SPEED * away), _DOUBTS_M, _LIKENESSES)
    # One camera shows them both as the same head.
    credit = _RIVAL_CREDIT * (known.id in found.rival_ids)
    return float(known.colours.likeness(found.colours) - needed + credit)


def _preference(known: Track, found: Track, time: float) -> float:
    """Among those who could be the candidate, colours count for more than a few steps do."""
    return known.colours.likeness(found.colours) + _suitability(known, found, time) / 2
