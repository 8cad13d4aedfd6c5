"""The life of tracks: who starts, who comes back, who is a double, and who has gone."""

from dataclasses import dataclass

import numpy as np

from headwise.arrays import Floats
from headwise.room.colours import ColourModel
from headwise.room.particles import Particles
from headwise.room.settings import TrackerSettings

_DOUBLE_M = 0.17  # two heads cannot be nearer than this
_BRISK_SPEED, _SLACK_M = 1.5, 0.5
_SAME_COLOURS, _SAME_COLOURS_NEARBY = 0.62, 0.35


@dataclass(eq=False)
class Track:
    """Times are in seconds."""

    id: int
    particles: Particles
    colours: ColourModel
    seen_at: float
    fixed_at: float  # when two views last agreed on it
    fixed_position: Floats
    is_vague: bool = False  # the last frame set did not fix it


class Tracks:
    """`active` tracks are followed and reported; lost ones wait to be recognised."""

    def __init__(self, settings: TrackerSettings) -> None:
        self._settings = settings
        self.active: list[Track] = []
        self._lost: list[Track] = []
        self._last_id = 0

    def clear(self) -> None:
        """Forget everybody. Ids are not used again."""
        self.active, self._lost = [], []

    def admit(self, particles: Particles, colours: ColourModel, time: float) -> Track | None:
        """Give a newly found head to the missing person whom it suits best, or to a new id."""
        position = particles.mean[:3]
        missing = [track for track in self.active + self._lost if track.fixed_at < time]
        suitability = [_suitability(track, position, colours, time) for track in missing]
        if missing and max(suitability) > 0:
            track = missing[int(np.argmax(suitability))]
            track.particles, track.fixed_position = particles, position
            track.seen_at = track.fixed_at = time
            if track in self._lost:
                self._lost.remove(track)
                self.active.append(track)
            return track
        if len(self.active) >= self._settings.max_people:
            return None
        self._last_id += 1
        self.active.append(Track(self._last_id, particles, colours, time, time, position))
        return self.active[-1]

    def retire(self, time: float) -> None:
        """Set aside tracks that nobody sees or that have slid onto another's head."""
        settings = self._settings
        kept: dict[Track, Floats] = {}
        for track in sorted(self.active, key=lambda t: (-t.fixed_at, t.id)):
            position, track.is_vague = track.particles.mean[:3], track.fixed_at < time
            is_double = any(np.linalg.norm(position - other) < _DOUBLE_M for other in kept.values())
            if is_double or time - track.seen_at > settings.coast_time:
                self._lost.append(track)
            else:
                kept[track] = position
        self.active = sorted(kept, key=lambda track: track.id)
        self._lost = [t for t in self._lost if time - t.seen_at <= settings.memory_time]
        del self._lost[: -settings.max_people]


def _suitability(track: Track, position: Floats, colours: ColourModel, time: float) -> float:
    """Positive if the head can be this track's. The further away, the more the colours must agree."""
    away = time - track.fixed_at
    distance = min(
        np.linalg.norm(position - track.fixed_position),
        np.linalg.norm(position - track.particles.mean[:3]),
    )
    if distance > _SLACK_M + _BRISK_SPEED * away:
        return -1.0
    needed = np.interp(distance + 0.2 * away, (0.3, 1.0), (_SAME_COLOURS_NEARBY, _SAME_COLOURS))
    return float(track.colours.likeness(colours) - needed)
