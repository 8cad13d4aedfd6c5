"""A seeded gathering in a furnished room, filmed by a rig, with exact truth."""

from collections.abc import Iterator
from dataclasses import dataclass, fields, replace
from functools import cached_property
from typing import Any

import numpy as np

from headwise.arrays import Floats
from headwise.errors import InputError
from headwise.geometry.coverage import STANDING_HEAD_M, coverage
from headwise.geometry.rig import MIN_CAMERAS, Rig
from headwise.records import NANOSECONDS, Frame, FrameSet, Table, positions
from headwise.simulation.furnishing import add_furniture, empty_room
from headwise.simulation.guest import Guest
from headwise.simulation.lighting import Figure, light_figure, room_light
from headwise.simulation.party_truth import true_heads
from headwise.simulation.person import random_person
from headwise.simulation.places import Place, Places
from headwise.simulation.rigs import miscalibrated, random_rig
from headwise.simulation.skeleton import Posture
from headwise.simulation.viewpoint import Viewpoint

MAX_PEOPLE, MAX_SECONDS = 40, 3600
_WARM_UP_S = 1.5  # so that some guests are under way in the first frame
FIRST_STAMP_NS = NANOSECONDS  # a stamp of zero means "unset" in ROS
_NEAREST_CAMERA_M = 2.3
_HARD_POSE_ERROR = (0.5, 0.02)  # degrees, metres
_HARD_FRAME_LOSS = 0.1


@dataclass(frozen=True)
class Moment:
    """Every guest's posture, and their social truth, at one frame."""

    postures: tuple[Posture, ...]
    looking_at: tuple[int | str | None, ...]
    rings: tuple[int | None, ...]


class Party:
    """Iterating gives each frame set with its truth, the same every time.

    `hard` adds calibration errors to `rig`, free-running clocks and lost frames, and without a
    given rig uses 3 to 6 cameras. `looks` fixes traits of every guest.
    """

    def __init__(
        self,
        seed: int,
        people: int,
        seconds: float,
        hard: bool = False,
        rig: Rig | None = None,
        rate_hz: float = 30.0,
        **looks: Any,
    ) -> None:
        if not (seed >= 0 and 0 <= people <= MAX_PEOPLE and 0 < seconds <= MAX_SECONDS):
            raise InputError(
                f"cannot simulate {people} people for {seconds} s with seed {seed}; choose 0 to "
                f"{MAX_PEOPLE} people, up to {MAX_SECONDS} s and a seed of 0 or more"
            )
        self.rate_hz = rate_hz
        self._seed, self._hard, self._frames = seed, hard, max(round(seconds * self.rate_hz), 1)
        rng = np.random.default_rng([seed, 0])
        if rig is None:
            half_size = rng.uniform(3.1, 3.6, 2) * max(people / 8, 1) ** 0.3
            rig = random_rig(rng, half_size, int(rng.integers(3, 7)) if hard else 4)
            bounds = np.stack([-half_size, half_size])
        else:
            flat = np.vstack([rig.positions[:, :2], _walkable(rig)])
            bounds = np.stack([flat.min(axis=0) - 0.8, flat.max(axis=0) + 0.8])
        self._cameras = rig.cameras
        self.room = empty_room(
            rng, bounds, max(rig.positions[:, 2].max() + 0.4, 2.8), rig.positions
        )
        floor = _walkable(rig)
        self._floor = floor[self.room.clearance(floor) > 0.7]
        add_furniture(rng, self.room, self._floor, rig.positions)
        self._light = room_light(rng)
        self.jpeg_quality = int(rng.integers(70, 91))
        self.people = [
            random_person(np.random.default_rng([seed, 1, i]), **looks) for i in range(people)
        ]
        cameras = [miscalibrated(rng, c, *_HARD_POSE_ERROR) if hard else c for c in rig.cameras]
        self.rig = replace(rig, cameras=tuple(cameras), targets=self.room.targets)

    def __len__(self) -> int:
        return self._frames

    def moments(self) -> Iterator[Moment]:
        """The story without pictures, one frame longer than the film."""
        rng = np.random.default_rng([self._seed, 2])
        places = Places(rng, self.room, self._floor, len(self.people))
        taken: list[Place] = []
        for _ in self.people:
            taken.append(places.choose(taken))
        guests = [Guest(rng, i + 1, person, taken[i]) for i, person in enumerate(self.people)]
        for frame in range(-round(_WARM_UP_S * self.rate_hz), self._frames + 1):
            for guest in guests:
                others = [other for other in guests if other is not guest]
                guest.advance(1 / self.rate_hz, self.room, places, others)
            if frame >= 0:
                yield Moment(
                    tuple(guest.posture() for guest in guests),
                    tuple(guest.looking_at for guest in guests),
                    tuple(guest.ring for guest in guests),
                )

    def stamp_ns(self, frame: float) -> int:
        return FIRST_STAMP_NS + round(frame * NANOSECONDS / self.rate_hz)

    def __iter__(self) -> Iterator[tuple[FrameSet, Table]]:
        return self.film(self.moments())

    def film(self, moments: Iterator[Moment]) -> Iterator[tuple[FrameSet, Table]]:
        """Any story of these people. The truth leaves out whoever is beyond the walls."""
        rng = np.random.default_rng([self._seed, 3])
        count = len(self._cameras)
        phases, drifts = rng.random(count), rng.normal(0, 0.002, count)
        flicker = rng.uniform((0.1, 0.6, 0), (0.4, 1.5, 2 * np.pi))
        now = next(moments)
        for index, following in enumerate(moments):
            figures = self._figures(now.postures)
            time = index / self.rate_hz
            brightness = 1 + np.sin(flicker[:2] * time + flicker[2]) @ (0.13, 0.04)
            lags = (phases + drifts * index) % 1 * self._hard
            frames, views = [], np.zeros(len(figures), int)
            for viewpoint, lag in zip(self._viewpoints, lags, strict=True):
                if self._hard and rng.random() < _HARD_FRAME_LOSS:
                    continue
                seen = self._figures(_between(now, following, lag)) if lag else figures
                image, visible = viewpoint.film(seen, brightness, rng)
                frames.append(Frame(viewpoint.camera.name, self.stamp_ns(index + lag), image))
                views += visible > 0.5
            stamp = self.stamp_ns(index)
            truth = true_heads(now.postures, figures, views)
            spots, (low, high) = positions(truth)[:, :2], self.room.bounds
            is_inside = np.all((low < spots) & (spots < high), axis=1)
            yield FrameSet(stamp, tuple(frames)), Table(stamp, truth[is_inside])
            now = following

    @cached_property
    def _viewpoints(self) -> list[Viewpoint]:
        rng = np.random.default_rng([self._seed, 4])
        return [Viewpoint(rng, self.room, self._light, camera) for camera in self._cameras]

    def _figures(self, postures: tuple[Posture, ...]) -> list[Figure]:
        pairs = zip(self.people, postures, strict=True)
        return [light_figure(person, posture, self._light) for person, posture in pairs]


def _walkable(rig: Rig) -> Floats:
    """Floor points where most cameras have a head in view, and none is very near."""
    covered = coverage(rig)
    if abs(covered.floor_z) > 1e-6:
        raise InputError(
            f"the cameras see too little at {STANDING_HEAD_M} m above z = 0 to simulate people "
            "there; give a calibration with z up and the floor at z = 0"
        )
    views = rig.view_count(covered.points)
    points = covered.points[views >= max(0.7 * views.max(), MIN_CAMERAS)]
    nearest = np.linalg.norm(points[:, None] - rig.positions, axis=-1).min(axis=1)
    return points[nearest >= min(_NEAREST_CAMERA_M, np.median(nearest)), :2]


def _between(first: Moment, second: Moment, share: float) -> tuple[Posture, ...]:
    def blend(a: Posture, b: Posture, name: str) -> Any:
        return (1 - share) * np.array(getattr(a, name)) + share * np.array(getattr(b, name))

    return tuple(
        Posture(*(blend(a, b, field.name) for field in fields(Posture)))
        for a, b in zip(first.postures, second.postures, strict=True)
    )
