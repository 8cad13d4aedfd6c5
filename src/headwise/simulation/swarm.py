"""A seeded swarm that hovers around an operator, with exact truth."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.random import Generator

from headwise.ardrone.camera import body_axes, typical_lens
from headwise.ardrone.navdata import Motion
from headwise.arrays import Floats, Image
from headwise.errors import InputError
from headwise.face.swarm_tables import Fix
from headwise.geometry.angles import direction, orientation, wrap
from headwise.geometry.camera import Camera
from headwise.geometry.upright import OPTICAL_AXES
from headwise.records import NANOSECONDS
from headwise.simulation.drone_viewpoint import DroneViewpoint
from headwise.simulation.furnishing import add_furniture, empty_room
from headwise.simulation.hover import Hover
from headwise.simulation.lighting import Figure, light_figure, room_light
from headwise.simulation.party import FIRST_STAMP_NS, MAX_SECONDS
from headwise.simulation.person import random_person
from headwise.simulation.stander import Stander

MAX_PEOPLE, MAX_DRONES = 12, 16
RANGES_M = (1.2, 2.8)  # of the drones' homes; sway takes them out to 1 and 3 m

_HALF_ARC = np.radians(60)
_ELEVATIONS = (np.radians(-2), np.radians(11))  # a level AR.Drone sees 13° up and 21° down
_HALF_ROOM_M, _CEILING_M, _FURNITURE_FROM_M = 6.0, 3.4, 4.6
_BYSTANDER_RING_M, _ELBOW_ROOM_M = (1.8, 4.0), 0.9


@dataclass(frozen=True)
class _Conditions:
    attitude_noise: float
    position_noise_m: float
    focal_error: float
    frame_loss: float
    brightness: float


_EASY = _Conditions(np.radians(0.4), 0.004, 0.0, 0.0, 1.0)
_HARD = _Conditions(np.radians(1.0), 0.01, 0.02, 0.1, 0.7)


@dataclass(frozen=True, eq=False)
class Drone:
    lens: Camera  # the true one, at the origin
    hover: Hover
    yaw_zero: float  # where its compass thinks that north is
    lag_frames: float

    @property
    def name(self) -> str:
        return self.lens.name

    def camera(self, time: float) -> Camera:
        rotation = (orientation(*self.hover.attitude(time)) @ OPTICAL_AXES).T
        return replace(
            self.lens, rotation=rotation, translation=-rotation @ self.hover.position(time)
        )


class Swarm:
    """The first person is the operator, and the rest are bystanders. All repeats exactly.

    `hard` adds gusts, dim light, free-running clocks, lost frames, noisier sensors, and lenses
    that differ from `lenses`, their calibration. `looks` fixes traits of everybody.
    """

    def __init__(
        self,
        seed: int,
        people: int,
        seconds: float,
        hard: bool = False,
        drones: int = 4,
        rate_hz: float = 30.0,
        ranges_m: tuple[float, float] = RANGES_M,
        **looks: Any,
    ) -> None:
        is_sized = 0 <= people <= MAX_PEOPLE and 1 <= drones <= MAX_DRONES
        if not (seed >= 0 and is_sized and 0 < seconds <= MAX_SECONDS):
            raise InputError(
                f"cannot simulate {people} people and {drones} drones for {seconds} s with seed "
                f"{seed}; choose 0 to {MAX_PEOPLE} people, 1 to {MAX_DRONES} drones, up to "
                f"{MAX_SECONDS} s and a seed of 0 or more"
            )
        self.rate_hz, self._frames = rate_hz, max(round(seconds * rate_hz), 1)
        self._seed, self._conditions = seed, _HARD if hard else _EASY
        rng = np.random.default_rng([seed, 10])
        facing = rng.uniform(-np.pi, np.pi)
        operator = self._stander(0, np.zeros(2), facing, seconds, looks)
        head = np.array([0, 0, operator.person.skeleton.rest_head_centre[2]])

        self.lenses = tuple(typical_lens(f"drone{index + 1}") for index in range(drones))
        bearings = np.linspace(-_HALF_ARC, _HALF_ARC, drones) if drones > 1 else np.zeros(1)
        bearings = facing + bearings + rng.uniform(-0.1, 0.1, drones)
        ranges = rng.permutation(np.linspace(*ranges_m, drones))
        homes = head + ranges[:, None] * direction(bearings, rng.uniform(*_ELEVATIONS, drones))
        self.drones = [
            Drone(
                _refocused(lens, 1 + rng.normal(0, self._conditions.focal_error)),
                Hover(rng, home, bearing + np.pi + rng.uniform(-0.17, 0.17), seconds, hard),
                rng.uniform(-np.pi, np.pi),
                rng.random() * hard,
            )
            for lens, home, bearing in zip(self.lenses, homes, bearings, strict=True)
        ]

        self._room = empty_room(rng, np.outer([-1, 1], [_HALF_ROOM_M] * 2), _CEILING_M, homes)
        ring = _FURNITURE_FROM_M * direction(rng.uniform(-np.pi, np.pi, 200))[:, :2]
        add_furniture(rng, self._room, ring, homes)
        self._light = room_light(rng)
        self.jpeg_quality = int(rng.integers(75, 91))

        self.people = [operator][:people]
        taken = [share * home[:2] for home in homes for share in (0, 0.25, 0.5, 0.75, 1)]
        for index in range(1, people):
            taken.append(_free_spot(rng, taken))
            watching = np.arctan2(*-taken[-1][::-1]) + rng.normal(0, 0.4)
            self.people.append(self._stander(index, taken[-1], watching, seconds, looks))
        self._viewpoints: dict[str, DroneViewpoint] = {}
        self._posed: tuple[float, list[Figure]] | None = None

    def __len__(self) -> int:
        return self._frames

    def __iter__(self) -> Iterator[list[tuple[Drone, float]]]:
        """For each frame, the drones whose picture arrives, with its time in seconds."""
        rng = np.random.default_rng([self._seed, 13])
        in_turn = sorted(self.drones, key=lambda drone: drone.lag_frames)
        for frame in range(self._frames):
            arriving = [d for d in in_turn if rng.random() >= self._conditions.frame_loss]
            yield [(drone, (frame + drone.lag_frames) / self.rate_hz) for drone in arriving]

    @staticmethod
    def stamp_ns(time: float) -> int:
        return FIRST_STAMP_NS + round(time * NANOSECONDS)

    def picture(self, drone: Drone, time: float) -> Image:
        if drone.name not in self._viewpoints:
            rng = self._noise(drone, 0, 0.0)
            viewpoint = DroneViewpoint(rng, self._room, self._light, drone.lens, drone.hover)
            self._viewpoints[drone.name] = viewpoint
        if self._posed is None or self._posed[0] != time:
            figures = [light_figure(p.person, p.posture(time), self._light) for p in self.people]
            self._posed = time, figures
        return self._viewpoints[drone.name].film(
            drone.camera(time),
            self._posed[1],
            self._conditions.brightness,
            self._noise(drone, 1, time),
        )

    def motion(self, drone: Drone, time: float) -> Motion:
        """What the drone reports of itself."""
        noise = self._noise(drone, 2, time).normal(0, self._conditions.attitude_noise, 3)
        pan, tilt, roll = (drone.hover.attitude(time) + noise).tolist()
        return Motion(roll, -tilt, float(wrap(pan - drone.yaw_zero)), drone.hover.position(time)[2])

    def attitude(self, drone: Drone, time: float) -> Fix:
        return Fix(drone.name, self.stamp_ns(time), body_axes(self.motion(drone, time)))

    def pose(self, drone: Drone, time: float) -> Fix:
        """What motion capture reports of the drone's camera."""
        rng, conditions = self._noise(drone, 3, time), self._conditions
        angles = drone.hover.attitude(time) + rng.normal(0, conditions.attitude_noise, 3)
        position = drone.hover.position(time) + rng.normal(0, conditions.position_noise_m, 3)
        return Fix(drone.name, self.stamp_ns(time), orientation(*angles), position)

    def _noise(self, drone: Drone, purpose: int, time: float) -> Generator:
        """The same whatever was asked for before."""
        number = self.drones.index(drone)
        return np.random.default_rng([self._seed, 12, number, purpose, self.stamp_ns(time)])

    def _stander(
        self, index: int, spot: Floats, pan: float, seconds: float, looks: dict[str, Any]
    ) -> Stander:
        rng = np.random.default_rng([self._seed, 11, index])
        return Stander(rng, random_person(rng, **looks), spot, pan, seconds)


def _refocused(lens: Camera, factor: float) -> Camera:
    return replace(lens, matrix=lens.matrix * [[factor, 1, 1], [1, factor, 1], [1, 1, 1]])


def _free_spot(rng: Generator, taken: Sequence[Floats]) -> Floats:
    """Off the drones' lines of sight, and clear of other people."""
    spots = rng.uniform(*_BYSTANDER_RING_M, (40, 1)) * direction(rng.uniform(-np.pi, np.pi, 40))
    gaps = np.linalg.norm(spots[:, None, :2] - np.array(taken), axis=-1).min(axis=1)
    return spots[np.argmax(np.minimum(gaps, _ELBOW_ROOM_M)), :2]
