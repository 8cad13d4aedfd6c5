"""Which of the heads in one frame of reference is the operator."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

import numpy as np

from headwise.arrays import Floats
from headwise.face.swarm_heads import Head
from headwise.face.swarm_settings import FaceKey

_ELBOW_ROOM_M = 0.45  # a head this near to where somebody was is theirs
_WALK_M_PER_S, _FARTHEST_WALK_M = 1.0, 0.75
_LONGEST_STEP_S = 0.5  # a pause in the input is not time spent watching
_CLOCK_JUMP_S = 1.0
_TAKEOVER_FACTOR, _TAKEOVER_S = 1.5, 1.0


@dataclass(eq=False)
class _Person:
    keys: set[FaceKey]
    position: Floats
    seen_at: float
    watched_s: float  # summed over the drones
    size: float = 0.0  # in the pictures, likewise
    is_named: bool = False


class OperatorChoice:
    """The person with a named face, or else the one who has been tracked longest.

    People are remembered by their faces' ids and by place, so the operator stays the operator
    through a lost track. Another takes over only by a clear lead.
    """

    def __init__(self, memory_s: float) -> None:
        self._memory_s = memory_s
        self._people: list[_Person] = []
        self._operator: _Person | None = None
        self._time = -np.inf

    def choose(self, time: float, heads: Sequence[Head], named: Collection[FaceKey]) -> Head | None:
        """The operator's head, if it is among these."""
        if time < self._time - _CLOCK_JUMP_S:
            self._people, self._time = [], time
        step_s = min(max(time - self._time, 0), _LONGEST_STEP_S)
        self._time = max(time, self._time)

        seen = self._match(heads)
        for person, head in seen.items():
            person.watched_s += step_s * len(head.sightings)
        for head in heads:
            if head not in seen.values():
                watched_s = sum(sighting.age_s for sighting in head.sightings)
                self._people.append(_Person(set(), head.position, time, watched_s))
                seen[self._people[-1]] = head
        for person, head in seen.items():
            person.keys, person.position, person.seen_at = _keys(head), head.position, self._time
            person.size = sum(1 / sighting.distance for sighting in head.sightings)
            person.is_named |= not person.keys.isdisjoint(named)
        self._people = [p for p in self._people if self._time - p.seen_at <= self._memory_s]

        self._operator = self._foremost([p for p in self._people if p.is_named or not named])
        return seen.get(self._operator) if self._operator else None

    def _foremost(self, people: Sequence[_Person]) -> _Person | None:
        """Of faces that appear together, the largest: which was found first is mere luck."""
        is_early = all(person.watched_s < _TAKEOVER_S for person in people)

        def claim(person: _Person) -> tuple[float, float]:
            lead_s = person.watched_s
            if person is self._operator:
                lead_s = _TAKEOVER_FACTOR * lead_s + _TAKEOVER_S
            return 0.0 if is_early else lead_s, person.size

        return max(people, key=claim, default=None)

    def _match(self, heads: Sequence[Head]) -> dict[_Person, Head]:
        pairs = []
        for person in self._people:
            walk_m = min(_WALK_M_PER_S * (self._time - person.seen_at), _FARTHEST_WALK_M)
            for head in heads:
                gap_m = float(np.linalg.norm(head.position - person.position))
                shared = len(person.keys & _keys(head))
                is_sure = shared > 0 or gap_m < _ELBOW_ROOM_M
                if is_sure or gap_m < _ELBOW_ROOM_M + walk_m:
                    rank = (is_sure, person is self._operator, shared, -gap_m)
                    pairs.append((rank, person, head))
        matched: dict[_Person, Head] = {}
        for _, person, head in sorted(pairs, key=lambda pair: pair[0], reverse=True):
            if person not in matched and head not in matched.values():
                matched[person] = head
        return matched


def _keys(head: Head) -> set[FaceKey]:
    return {sighting.key for sighting in head.sightings}
