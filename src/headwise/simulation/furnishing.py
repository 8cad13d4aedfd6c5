"""A random room: walls, furniture and clutter, as boxes and balls."""

from dataclasses import dataclass, field

import cv2
import numpy as np
from numpy.random import Generator
from numpy.typing import ArrayLike

from headwise.arrays import Floats
from headwise.geometry.angles import direction, orientation
from headwise.simulation.patterns import any_colour, clutter, material, noise

TEXTURE_PX = 128


@dataclass(frozen=True, eq=False)
class Solid:
    """A box turned about z, or the ellipsoid inside it. Its texture repeats every `tile_m`."""

    centre: ArrayLike
    half_size: ArrayLike
    texture: Floats
    pan: float = 0.0
    tile_m: float = 0.0  # 0 stretches the texture over each face
    is_round: bool = False
    casts_shadow: bool = True


@dataclass(eq=False)
class Room:
    """`bounds` are the inner walls' lowest and highest x and y; the floor is at z = 0."""

    bounds: Floats
    solids: list[Solid] = field(default_factory=list)
    obstacles: list[tuple[float, float, float]] = field(default_factory=list)  # x, y, radius
    seats: list[tuple[float, float, float]] = field(default_factory=list)  # x, y, pan
    targets: dict[str, tuple[float, float, float]] = field(default_factory=dict)

    def clearance(self, points: Floats) -> Floats:
        """The distance from floor points to the nearest wall or obstacle."""
        walls = np.minimum(points - self.bounds[0], self.bounds[1] - points).min(axis=-1)
        gaps = [np.linalg.norm(points - spot[:2], axis=-1) - spot[2] for spot in self.obstacles]
        return np.min([walls, *gaps], axis=0)


def empty_room(rng: Generator, bounds: Floats, ceiling_m: float, cameras: Floats) -> Room:
    """Floor, ceiling and cluttered walls; nothing stands near `cameras` (N × 3)."""
    room = Room(bounds)
    middle, half = bounds.mean(axis=0), (bounds[1] - bounds[0]) / 2
    for z, texture in ((-0.05, _flooring(rng)), (ceiling_m + 0.05, _tiles(rng, np.full(3, 235.0)))):
        slab = Solid((*middle, z), (*(half + 0.1), 0.05), texture, 0, 1.2, casts_shadow=False)
        room.solids.append(slab)
    wall_colour = 0.3 * any_colour(rng) + rng.uniform(110, 175)
    for side in range(4):
        pan, reach, length = side * np.pi / 2, half[side % 2], half[1 - side % 2]
        inward, along = orientation(pan).T[:2]
        foot = np.append(middle, 0) - reach * inward
        centre, size = foot - 0.05 * inward + (0, 0, ceiling_m / 2), (0.05, length, ceiling_m / 2)
        paint = _flat(wall_colour * rng.uniform(0.9, 1.05))
        room.solids.append(Solid(centre, size, paint, pan, casts_shadow=False))
        offset = -length + rng.uniform(0.1, 0.6)
        while (width := rng.uniform(0.6, 1.5)) + offset < length:
            spot = foot + (offset + width / 2) * along
            is_free = np.linalg.norm((cameras - spot)[:, :2], axis=1).min() > width / 2 + 0.7
            _against_wall(rng, room, spot, pan, width / 2, may_stand_out=bool(is_free))
            offset += width + rng.uniform(0.05, 0.5)
    return room


def add_furniture(rng: Generator, room: Room, floor: Floats, cameras: Floats) -> None:
    """A table, chairs, pillars and lamps on the given floor points, as far as there is space."""
    area = np.prod(np.ptp(floor, axis=0))
    pieces = (_table, _pillar, _chair, _pillar, _lamp, _chair, _pillar, _lamp, _pillar, _chair)
    is_far = np.linalg.norm(floor[:, None] - cameras[:, :2], axis=-1).min(axis=1) > 1.7
    for piece in pieces[: int(area / 3.5)]:
        free = floor[is_far & (room.clearance(floor) > 1.1)]
        if len(free):
            piece(rng, room, np.append(rng.choice(free), 0))


def _flat(colour: ArrayLike) -> Floats:
    return np.full((TEXTURE_PX, TEXTURE_PX, 3), colour, np.float32)


def _wood(rng: Generator) -> Floats:
    texture = _flat(np.array([70, 110, 155]) * rng.uniform(0.5, 1.35))
    return texture * (1 + 0.06 * noise(rng, texture.shape, (40, 4)))[..., None]


def _tiles(rng: Generator, colour: Floats) -> Floats:
    count = rng.choice([2, 4])
    shades = 1 + 0.03 * rng.normal(size=(count, count))
    texture = _flat(colour) * np.kron(shades, np.ones((TEXTURE_PX // count,) * 2))[..., None]
    texture[:: TEXTURE_PX // count] *= 0.8
    texture[:, :: TEXTURE_PX // count] *= 0.8
    return texture


def _flooring(rng: Generator) -> Floats:
    if rng.random() < 0.5:
        return _tiles(rng, 0.4 * any_colour(rng) + rng.uniform(50, 120))
    return _wood(rng) * np.repeat(rng.normal(1, 0.07, 8), TEXTURE_PX // 8)[:, None, None]


def _against_wall(
    rng: Generator, room: Room, foot: Floats, pan: float, half_width: float, may_stand_out: bool
) -> None:
    def add(depth: float, bottom: float, top: float, texture: Floats) -> Floats:
        centre = foot + depth / 2 * direction(pan) + (0, 0, (bottom + top) / 2)
        room.solids.append(Solid(centre, (depth / 2, half_width, (top - bottom) / 2), texture, pan))
        return centre

    kind, picture = rng.random(), clutter(rng, TEXTURE_PX, TEXTURE_PX, rng.integers(20, 120))
    if kind < 0.45 and may_stand_out:  # shelves, with things the size of a head on top
        picture[np.arange(TEXTURE_PX) % 32 < 3] = _wood(rng)[0, 0]
        top = rng.uniform(0.8, 1.9)
        centre = add(0.35, 0, top, picture)
        for shift in rng.uniform(-0.8, 0.8, rng.integers(1, 4)) * half_width:
            size = rng.uniform(0.06, 0.14, 3)
            spot = centre + shift * direction(pan + np.pi / 2) + (0, 0, top / 2 + size[2])
            surface = material(rng, any_colour(rng), TEXTURE_PX, TEXTURE_PX)
            room.solids.append(Solid(spot, size, surface, pan, is_round=rng.random() < 0.5))
    elif kind < 0.72:
        centre = add(0.03, rng.uniform(1, 1.3), rng.uniform(1.8, 2.2), picture)
        for name in ("poster", "screen"):
            if name not in room.targets and rng.random() < 0.5:
                room.targets[name] = tuple(np.round(centre, 3).tolist())
                break
    elif kind < 0.88:  # a window
        view = 0.25 * cv2.blur(picture, (9, 9)) + 215
        view[:, [0, 1, 2, 62, 63, 64, -3, -2, -1]] = view[[0, 1, 2, 40, 41, -3, -2, -1]] = 70
        add(0.04, 0.9, 2.3, view)
    else:  # a door
        add(0.05, 0, 2.05, _wood(rng).swapaxes(0, 1))


def _legs(room: Room, foot: Floats, pan: float, half: ArrayLike, height: float) -> None:
    for corner in np.array([(1, 1), (1, -1), (-1, 1), (-1, -1)]) * half:
        centre = foot + orientation(pan) @ (*corner, height / 2)
        room.solids.append(Solid(centre, (0.02, 0.02, height / 2), _flat(50), pan))


def _table(rng: Generator, room: Room, foot: Floats) -> None:
    pan, half = rng.uniform(0, np.pi), rng.uniform(0.3, 0.45, 2)
    room.solids.append(Solid(foot + np.array([0, 0, 0.74]), (*half, 0.02), _wood(rng), pan))
    _legs(room, foot, pan, half - 0.04, 0.72)
    for _ in range(4):
        size = rng.uniform(0.03, 0.1, 3)
        spot = foot + np.array([*rng.uniform(-0.2, 0.2, 2), 0.76 + size[2]])
        room.solids.append(Solid(spot, size, _flat(any_colour(rng)), is_round=rng.random() < 0.4))
    room.obstacles.append((foot[0], foot[1], float(np.hypot(*half))))
    room.targets["table"] = (round(float(foot[0]), 3), round(float(foot[1]), 3), 0.8)


def _chair(rng: Generator, room: Room, foot: Floats) -> None:
    pans = rng.uniform(-np.pi, np.pi, 6)
    pan = pans[np.argmax(room.clearance(foot[:2] + 0.9 * direction(pans)[:, :2]))]
    cloth = _flat(any_colour(rng))
    room.solids.append(Solid(foot + np.array([0, 0, 0.4]), (0.22, 0.23, 0.03), cloth, pan))
    back = foot - 0.2 * direction(pan) + (0, 0, 0.68)
    room.solids.append(Solid(back, (0.025, 0.23, 0.25), cloth, pan))
    _legs(room, foot, pan, 0.19, 0.38)
    room.obstacles.append((foot[0], foot[1], 0.25))
    room.seats.append((foot[0], foot[1], pan))


def _pillar(rng: Generator, room: Room, foot: Floats) -> None:
    half = rng.uniform(0.12, 0.19)
    plaster = _flat(0.2 * any_colour(rng) + rng.uniform(130, 190))
    room.solids.append(Solid(foot + np.array([0, 0, 5]), (half, half, 5), plaster))
    room.obstacles.append((foot[0], foot[1], 1.3 * half))


def _lamp(rng: Generator, room: Room, foot: Floats) -> None:
    """A globe on a pole at head height: the nearest thing to a head in the room."""
    height, radius = rng.uniform(1.4, 1.8), rng.uniform(0.09, 0.2)
    pole = Solid(foot + np.array([0, 0, height / 2]), (0.015, 0.015, height / 2), _flat(45))
    shade = _flat(0.5 * any_colour(rng) + rng.uniform(30, 130))
    globe = Solid(foot + np.array([0, 0, height]), (radius,) * 3, shade, is_round=True)
    room.solids += [pole, globe]
    room.obstacles.append((foot[0], foot[1], radius))
