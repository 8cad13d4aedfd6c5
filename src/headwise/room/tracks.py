"""The life of tracks: who is believed, who comes back, who is a double, and who has gone."""

import math
from dataclasses import dataclass

import numpy as np

from headwise.arrays import Floats
from headwise.geometry.rig import MIN_CAMERAS, UP
from headwise.room.agreement import Fix
from headwise.room.colours import ColourModel
from headwise.room.occlusion import inside_body
from headwise.room.particles import Particles
from headwise.room.settings import TrackerSettings

# Support and spread are running means of a `Fix`'s. A candidate is believed at once on overwhelming
# support. Otherwise it must face some clear way, or move: a lamp does neither.
_LEGIBLE_SPREAD = math.radians(17)
_OVERWHELMING, _GOOD, _FAIR, _FEEBLE = 14.0, 9.0, 6.0, 2.0
_SUPPORT_MEMORY_S, _TRIAL_S, _MOVED_M = 0.7, 0.1, 0.25
_LEAN_MEMORY_S = 0.1
_DOUBLE_M = 0.17  # two heads cannot be nearer than this
_BRISK_SPEED, _SLACK_M = 1.5, 0.5
_SAME_COLOURS, _SAME_COLOURS_NEARBY = 0.62, 0.35


@dataclass(eq=False)
class Track:
    """One head. Times are in seconds; a candidate has no id until it is believed."""

    particles: Particles
    colours: ColourModel
    support: float
    spread: float
    started_at: float
    id: int = 0

    def __post_init__(self) -> None:
        self.seen_at = self.started_at
        self.fixed_at = self.started_at  # when two views last agreed on it
        self.up = UP  # for crops: the descriptor reads a leaning head best if it stands upright
        self.first_position = self.fixed_position = self.position

    @property
    def position(self) -> Floats:
        return self.particles.mean[:3]

    def note(self, fix: Fix, time: float) -> None:
        memory_s = min(time - self.started_at + _TRIAL_S, _SUPPORT_MEMORY_S)
        rate, lean_rate = (
            -math.expm1((self.seen_at - time) / s) for s in (memory_s, _LEAN_MEMORY_S)
        )
        self.support += rate * (fix.score - self.support)
        self.spread += rate * (fix.spread - self.spread)
        self.up = self.up + lean_rate * (fix.crown - self.up)
        self.seen_at = time
        if len(fix.rows) >= MIN_CAMERAS:
            self.fixed_at, self.fixed_position = time, fix.position

    def is_credible(self, time: float) -> bool:
        if self.support >= _OVERWHELMING:
            return True
        has_moved = math.dist(self.position, self.first_position) > _MOVED_M
        is_tried = self.fixed_at == time and time - self.started_at >= _TRIAL_S
        is_clear = self.support >= _GOOD and self.spread < _LEGIBLE_SPREAD
        return is_tried and (is_clear or (has_moved and self.support >= _FAIR))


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

    def clear(self) -> None:
        """Forget everybody. Ids are not used again."""
        self.people, self.candidates, self._lost = [], [], []

    def review(self, time: float) -> None:
        """Set aside who has gone or doubles another, and believe the candidates who earned it."""
        settings = self._settings
        kept: list[Track] = []
        for track in sorted(self.people, key=lambda t: (-t.fixed_at, t.id)):
            is_gone = time - track.seen_at > settings.coast_time or track.support < _FEEBLE
            is_doubled = _doubles(track, kept, in_body_too=track.support < _FAIR)
            (self._lost if is_gone or is_doubled else kept).append(track)
        self.people = kept
        self._lost = [t for t in self._lost if time - t.seen_at <= settings.memory_time]
        del self._lost[: -settings.max_people]

        waiting: list[Track] = []
        for track in sorted(self.candidates, key=lambda t: -t.support):
            steady = [person for person in self.people if person.fixed_at == time]
            if time - track.fixed_at > _TRIAL_S or _doubles(track, steady + waiting, True):
                continue
            if not (track.is_credible(time) and self._admit(track, time)):
                waiting.append(track)
        self.candidates = waiting[: settings.max_people]
        self.people.sort(key=lambda track: track.id)

    def _admit(self, track: Track, time: float) -> bool:
        """Give a candidate the id of the missing person whom it suits best, or a new one."""
        missing = [known for known in self.people + self._lost if known.fixed_at < time]
        suitability = [_suitability(known, track, time) for known in missing]
        if missing and max(suitability) > 0:
            known = missing[int(np.argmax(suitability))]
            (self.people if known in self.people else self._lost).remove(known)
            track.id = known.id
        elif len(self.people) < self._settings.max_people:
            track.id = self._last_id = self._last_id + 1
        else:
            return False
        self.people.append(track)
        return True


def _doubles(track: Track, others: list[Track], in_body_too: bool) -> bool:
    """Whether a track sits on another's head or, as a hand or a printed shirt would, body."""
    heads = np.reshape([other.position for other in others], (-1, 3))
    is_on_head = np.any(np.square(heads - track.position).sum(axis=1) < _DOUBLE_M**2)
    return bool(is_on_head or (in_body_too and inside_body(track.position, heads)))


def _suitability(known: Track, found: Track, time: float) -> float:
    """Positive if they can be one person. The further apart, the more their colours must agree."""
    away = time - known.fixed_at
    distance = np.linalg.norm(found.position - [known.fixed_position, known.position], axis=1).min()
    if distance > _SLACK_M + _BRISK_SPEED * away:
        return -1.0
    needed = np.interp(distance + 0.2 * away, (0.3, 1.0), (_SAME_COLOURS_NEARBY, _SAME_COLOURS))
    return float(known.colours.likeness(found.colours) - needed)
