"""How one person walks, waits, sits, gestures and looks about."""

import math
from collections.abc import Sequence

import numpy as np
from numpy.random import Generator

from headwise.arrays import Floats
from headwise.geometry.angles import direction, pan_and_tilt, wrap
from headwise.simulation.furnishing import Room
from headwise.simulation.person import Person
from headwise.simulation.places import SEAT_STEP_M, Place, Places
from headwise.simulation.skeleton import Pair, Posture

_STRIDE_M = 1.35  # two steps
_NECK_LIMIT = math.radians(72)
_SETTLED = math.radians(15)
_IN_THE_WAY = math.radians(12)
_GIVE_UP_S = 12.0


class Guest:
    """Angles are never wrapped here, so that postures can be interpolated."""

    def __init__(self, rng: Generator, id: int, person: Person, place: Place) -> None:
        self.id, self.person, self.place = id, person, place
        self._rng = rng
        self._position, self._velocity = place.position.copy(), np.zeros(2)
        self._pace = rng.uniform(0.7, 1.25)
        self._has_arrived = True
        self._leave_in = rng.uniform(3, 14) if rng.random() < 0.6 else 0.0
        self._seated = float(place.is_seat)
        self._body_pan = self._head_pan = place.pan
        self._head_tilt = self._walked = self._gesture = self._glance_in = 0.0
        self._sway = rng.uniform(0, 2 * np.pi, 6)
        self._aim_error = np.zeros(2)
        self._free_glance = np.zeros(2)
        self._interest: Guest | str | None = None
        self._is_gesturing = False
        self.looking_at: int | str | None = None
        """The id or the target's name that the head has settled on."""
        self.head = self._head_centre()

    @property
    def ring(self) -> int | None:
        """The conversation that this guest has joined."""
        return self.place.ring if self._has_arrived else None

    def advance(self, dt: float, room: Room, places: Places, others: Sequence["Guest"]) -> None:
        self._leave_in -= dt
        if self._leave_in <= 0 and self._seated < 0.02:
            self.place = places.choose([self.place, *(other.place for other in others)])
            self._has_arrived, self._leave_in = False, _GIVE_UP_S
        self._walk(dt, room, others)
        wants_seat = self.place.is_seat and self._has_arrived and self._leave_in > 0
        faces_away = abs(wrap(self._body_pan - self.place.pan)) < 0.5
        self._seated = float(
            np.clip(self._seated + (dt if wants_seat and faces_away else -dt), 0, 1)
        )
        self._look(dt, room, others)
        self._gesture += _share(dt, 0.5) * (self._is_gesturing - self._gesture)
        self._sway += dt * np.array([0.7, 0.9, 1.3, 2.6, 3.1, 1.9])
        self.head = self._head_centre()

    def posture(self) -> Posture:
        seated = self._seated**2 * (3 - 2 * self._seated)
        x, y = self._position - seated * SEAT_STEP_M * direction(self.place.pan)[:2]
        head, speed = (self._head_pan, self._head_tilt), float(np.linalg.norm(self._velocity))
        sway = np.sin(self._sway)
        return stance(
            (x, y), self._body_pan, head, speed, self._walked, seated, self._gesture, sway
        )

    def _head_centre(self) -> Floats:
        skeleton = self.person.skeleton
        return skeleton.head_centre(skeleton.pose(self.posture()))

    def _walk(self, dt: float, room: Room, others: Sequence["Guest"]) -> None:
        to_goal = self.place.position - self._position
        remaining = float(np.linalg.norm(to_goal))
        if not self._has_arrived and remaining < 0.1:
            self._has_arrived, self._leave_in = True, self._rng.uniform(3, 14)
        wish = np.zeros(2)
        if not self._has_arrived:
            wish = to_goal / remaining * min(self._pace, 0.2 + 1.5 * remaining)
            for x, y, radius in (*room.obstacles, *((*o._position, 0.25) for o in others)):
                away = self._position - (x, y)
                distance = float(np.linalg.norm(away)) + 1e-6
                push = max(1 - (distance - radius - 0.2) / 0.45, 0) ** 2 * min(2 * remaining, 1)
                around = np.array([-away[1], away[0]])
                around *= np.sign(around @ to_goal) * (away @ to_goal < 0)
                wish = wish + push * self._pace * (1.3 * away + around) / distance
            wish *= min(1, self._pace / (np.linalg.norm(wish) + 1e-6))
        self._velocity += _share(dt, 0.25) * (wish - self._velocity)
        self._position += dt * self._velocity
        speed = float(np.linalg.norm(self._velocity))
        self._walked += speed * dt
        heading = math.atan2(*self._velocity[::-1]) if speed > 0.2 else self._body_pan
        turn = float(wrap((self.place.pan if self._has_arrived else heading) - self._body_pan))
        self._body_pan += float(np.clip(_share(dt, 0.25) * turn, -3 * dt, 3 * dt))

    def _look(self, dt: float, room: Room, others: Sequence["Guest"]) -> None:
        self._glance_in -= dt
        if self._glance_in <= 0:
            self._choose_interest(room, others)
        pan, tilt = self._body_pan + self._free_glance[0], self._free_glance[1]
        if self._interest is not None:
            pan, tilt = self._aim_error + self._bearing(self._interest, room)
            if abs(wrap(pan - self._body_pan)) > _NECK_LIMIT:
                self._glance_in = 0.0
        twist = float(np.clip(wrap(pan - self._body_pan), -_NECK_LIMIT, _NECK_LIMIT))
        turn = self._body_pan + twist - self._head_pan
        self._head_pan += float(np.clip(_share(dt, 0.16) * turn, -5 * dt, 5 * dt))
        self._head_tilt += _share(dt, 0.2) * (float(np.clip(tilt, -0.8, 0.5)) - self._head_tilt)
        is_settled = math.hypot(wrap(pan - self._head_pan), tilt - self._head_tilt) < _SETTLED
        interest = self._interest if is_settled else None
        self.looking_at = interest.id if isinstance(interest, Guest) else interest

    def _bearing(self, interest: "Guest | str", room: Room) -> Floats:
        return np.array(pan_and_tilt(_point(interest, room) - self.head))

    def _choose_interest(self, room: Room, others: Sequence["Guest"]) -> None:
        rng = self._rng
        self._glance_in = rng.uniform(1.2, 4)
        self._aim_error = rng.normal(0, np.radians(3), 2)  # the eyes make up the rest
        self._free_glance = rng.normal((0, -0.12), (0.52 if self._has_arrived else 0.45, 0.2))
        partners = [o for o in others if o.ring is not None and o.ring == self.ring]
        self._is_gesturing = bool(partners) and rng.random() < 0.45
        everything: list[Guest | str] = [*others, *room.targets]
        choices = everything
        if partners and rng.random() < 0.75:
            choices = list(partners)
        elif rng.random() < (0.4 if self._has_arrived else 0.7):
            choices = []
        sights = {thing: self._bearing(thing, room) for thing in everything}

        def first_along(bearing: Floats) -> Guest | str | None:
            """A look stops at the nearest person or target in its way."""
            met = [t for t, b in sights.items() if math.hypot(*wrap(b - bearing)) < _IN_THE_WAY]
            return min(met, key=lambda t: np.linalg.norm(_point(t, room) - self.head), default=None)

        ahead = [c for c in choices if abs(wrap(sights[c][0] - self._body_pan)) < 1.05]
        idle = self._free_glance + np.array([self._body_pan, 0])
        self._interest = first_along(sights[ahead[rng.integers(len(ahead))]] if ahead else idle)


def stance(
    spot: Pair,
    body_pan: float,
    head: Pair,
    speed: float,
    walked_m: float,
    seated: float,
    gesture: float,
    sway: Floats,
) -> Posture:
    """The joints of somebody who walks, sits and gestures so much. `head` is pan and tilt."""
    gait = 2 * np.pi * walked_m / _STRIDE_M
    swing, lift = 0.4 * min(speed, 1) * math.sin(gait), 0.75 * min(speed, 1) * math.cos(gait)
    bend = 0.25 + 0.7 * seated
    return Posture(
        floor_position=spot,
        body_pan=body_pan,
        head_pan=head[0] + 0.025 * sway[2],
        head_tilt=head[1] + (0.02 + 0.06 * gesture) * sway[3],
        head_roll=0.07 * sway[1],
        lean_forward=0.03 + 0.025 * sway[0] + 0.04 * speed + 0.45 * math.sin(math.pi * seated),
        lean_right=0.03 * sway[1],
        arm_swing=(0.4 * gesture - 0.8 * swing, 0.25 * gesture + 0.8 * swing),
        arm_spread=(0.1 + 0.15 * gesture, 0.1),
        elbow=(
            bend + gesture * (1.2 + 0.4 * sway[4]),
            bend + gesture * (0.8 + 0.5 * sway[5]),
        ),
        hip=(1.5 * seated + swing, 1.5 * seated - swing),
        knee=(1.5 * seated + max(lift, 0), 1.5 * seated + max(-lift, 0)),
    )


def _point(interest: Guest | str, room: Room) -> Floats:
    return interest.head if isinstance(interest, Guest) else np.array(room.targets[interest])


def _share(dt: float, time_constant: float) -> float:
    """How much of the way a first-order lag covers in `dt`."""
    return 1 - math.exp(-dt / time_constant)
