"""Where guests go: to a ring of talkers, to a seat, or to any free spot."""

from dataclasses import dataclass

import numpy as np
from numpy.random import Generator

from headwise.arrays import Floats
from headwise.geometry.angles import direction
from headwise.simulation.furnishing import Room

SEAT_STEP_M = 0.55  # from where one stands before a chair, back to its middle
_RING_RADIUS_M = 0.6
_ELBOW_ROOM_M = 0.75


@dataclass(frozen=True, eq=False)
class Place:
    position: Floats
    pan: float
    ring: int | None = None
    is_seat: bool = False


class Places:
    """Hands out places on the floor points that the cameras cover."""

    def __init__(self, rng: Generator, room: Room, floor: Floats, people: int) -> None:
        self._rng = rng
        clearance = room.clearance(floor)
        self._floor = floor[clearance >= np.minimum(0.45, np.median(clearance))]
        self._fixed = [
            Place(np.array([x, y]) + SEAT_STEP_M * direction(pan)[:2], pan, is_seat=True)
            for x, y, pan in room.seats
        ]
        for ring in range(people // 3 + 1):
            self._add_ring(ring, room)

    def choose(self, taken: list[Place]) -> Place:
        """A free place; people are drawn to rings where somebody already is."""
        rng = self._rng
        free = [place for place in self._fixed if place not in taken and _gap(place, taken) > 0.6]
        busy = {place.ring for place in taken} - {None}
        if free and rng.random() < 0.8:
            appeal = np.array([8.0 if p.ring in busy else 2.0 if p.is_seat else 1.0 for p in free])
            return free[rng.choice(len(free), p=appeal / appeal.sum())]
        spots = [Place(spot, rng.uniform(-np.pi, np.pi)) for spot in rng.choice(self._floor, 24)]
        return max(spots, key=lambda spot: min(_gap(spot, taken), 1.5 * _ELBOW_ROOM_M))

    def _add_ring(self, ring: int, room: Room) -> None:
        rng = self._rng
        for _ in range(60):
            size = rng.integers(2, 5)
            pans = rng.uniform(-np.pi, np.pi) + np.arange(size) * 2 * np.pi / size
            spots = rng.choice(self._floor) - _RING_RADIUS_M * direction(pans)[:, :2]
            slots = [Place(spot, pan, ring) for spot, pan in zip(spots, pans, strict=True)]
            off_floor = np.linalg.norm(spots[:, None] - self._floor, axis=-1).min(axis=1).max()
            is_clear = room.clearance(np.vstack([spots, spots.mean(axis=0)])).min() > 0.35
            is_apart = min(_gap(slot, self._fixed) for slot in slots) > _ELBOW_ROOM_M
            if off_floor < 0.15 and is_clear and is_apart:
                self._fixed += slots
                return


def _gap(place: Place, others: list[Place]) -> float:
    return min((float(np.linalg.norm(place.position - o.position)) for o in others), default=np.inf)
