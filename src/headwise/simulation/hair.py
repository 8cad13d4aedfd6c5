"""Hair: a painted shell over the scalp, and ribbons combed across it."""

from dataclasses import dataclass

import numpy as np
from numpy.random import Generator

from headwise.arrays import Floats
from headwise.simulation.looks import Looks
from headwise.simulation.mesh import Surface, ellipsoid, grid_normals, unit
from headwise.simulation.patterns import noise, ramp
from headwise.simulation.skull import COLUMNS, ROWS, Skull

# Ranges of the shell's thickness and of a ribbon's length in metres, and the count of ribbons.
_STYLES = {
    "bald": ((0.0, 0.002), (0.0, 0.0), 0),
    "cropped": ((0.001, 0.007), (0.0, 0.0), 0),
    "short": ((0.005, 0.018), (0.025, 0.075), 260),
    "curly": ((0.012, 0.036), (0.03, 0.14), 330),
    "tied": ((0.003, 0.011), (0.0, 0.0), 0),
    "long": ((0.005, 0.014), (0.16, 0.4), 260),
}


@dataclass(frozen=True, eq=False)
class Scalp:
    """Where hair grows: above `line`, and on a balding head below `bald_above`."""

    line: tuple[Floats, Floats]  # |azimuth| and height
    bald_above: float
    thickness: float

    def cover(self, azimuth: Floats, z: Floats, softness: float = 0.004) -> Floats:
        edge = np.interp(azimuth, *self.line)
        return ramp(z - edge, -softness, softness) * ramp(self.bald_above - z, -0.012, 0.012)


def random_scalp(rng: Generator, looks: Looks) -> Scalp:
    forehead = rng.uniform(0.05, 0.085) if rng.random() > 0.2 else rng.uniform(0.028, 0.05)
    temple = forehead + rng.uniform(-0.012, 0.018)
    sideburn, nape = rng.uniform(-0.03, 0.005), rng.uniform(-0.085, -0.045)
    azimuths = np.array([0, 0.6, 0.95, 1.2, 1.36, 1.47, 1.8, 2.15, 2.6])
    heights = np.array([forehead, temple, 0.04, 0.015, sideburn, 0.016, 0.016, nape + 0.02, nape])
    bald_above = 1.0
    if looks.hair_style == "bald":
        bald_above = rng.uniform(0.025, 0.06) if rng.random() < 0.6 else -1.0
    thickness = rng.uniform(*_STYLES[looks.hair_style][0])
    return Scalp((azimuths, heights), bald_above, thickness if looks.hat == "none" else 0.003)


def hair_texture(rng: Generator, looks: Looks, shape: tuple[int, ...]) -> Floats:
    """Streaks that run down the texture, under broad highlights."""
    rows = 40 if looks.hair_style in ("curly", "cropped", "bald") else 7
    shade = rng.uniform(0.08, 0.25) * noise(rng, shape, (rows, 90)) + 0.1 * noise(
        rng, shape, (5, 9)
    )
    return looks.hair * np.exp(shade)[..., None]


def with_hair_shell(rng: Generator, skull: Skull, scalp: Scalp) -> Floats:
    """The head's surface, raised where hair grows."""
    z = skull.points[..., 2]
    cover = scalp.cover(np.abs(skull.azimuth), z - 0.006, softness=0.012)
    volume = cover * (0.55 + 0.6 * ramp(z, 0, 0.09)) * (1 + 0.2 * noise(rng, z.shape, (9, 9)))
    volume[:, -1], volume[0] = volume[:, 0], volume[0].mean()  # close the seam and the crown
    return skull.points + unit(skull.points) * (scalp.thickness * volume)[..., None]


def loose_hair(
    rng: Generator, looks: Looks, skull: Skull, scalp: Scalp, shell: Floats
) -> list[Surface]:
    """Ribbons, a bun or a ponytail, as the style and the hat allow."""
    texture = hair_texture(rng, looks, (8, 256))
    if looks.hat == "scarf" or (looks.hat != "none" and looks.hair_style != "long"):
        return []
    if looks.hair_style == "tied":
        length, top = rng.uniform(0.03, 0.13), rng.uniform(0, 0.11)
        knot = ellipsoid((-0.125 + 0.2 * top, 0, top - length), (0.034, 0.034, length))
        return [Surface(knot, texture, gloss=0.08)]
    _, lengths, count = _STYLES[looks.hair_style]
    if not count:
        return []
    z = skull.points[..., 2]
    area = np.linalg.norm(np.gradient(shell, axis=1), axis=-1)
    chance = area * scalp.cover(np.abs(skull.azimuth), z - 0.008)
    chance *= (z < 0.03) | (looks.hat == "none")
    roots = rng.choice(ROWS * COLUMNS, count, p=(chance / chance.sum()).ravel())
    paths = _comb(rng, looks, shell.reshape(-1, 3)[roots], rng.uniform(*lengths))
    outward = unit(paths * np.where(paths[..., 2:] < 0, (1, 1, 0.1), 1))
    across = unit(np.cross(np.gradient(paths, axis=1), outward))
    across *= np.linspace(0.009, 0.003, paths.shape[1])[:, None] * (1.5 if lengths[0] > 0.1 else 1)
    ribbons = np.stack([paths - across, paths + across], axis=2)
    normals = unit(outward[:, :, None] + 0.25 * grid_normals(ribbons))
    return [
        Surface(ribbons, texture, gloss=rng.uniform(0, 0.12), normals=normals, side_by_side=True)
    ]


def _comb(rng: Generator, looks: Looks, roots: Floats, length: float) -> Floats:
    """Paths that leave a parting, hug the skull, keep off the face and then hang."""
    steps = 8 if length > 0.1 else 3
    step = length / steps * rng.uniform(0.6, 1.15, (len(roots), 1))
    parting = np.array([rng.uniform(-0.06, 0.09), rng.normal(0, 0.025), 0.13])
    frizz = rng.uniform(0.5, 0.9) if looks.hair_style == "curly" else rng.uniform(0.03, 0.25)
    oval = np.array([0.1, 0.08, 0.117])
    hug = np.maximum(np.linalg.norm(roots / oval, axis=1, keepdims=True), 1.04)
    fringe, face_edge = rng.uniform(0.025, 0.07), rng.uniform(-0.01, 0.06)
    heading = unit((roots - parting) * (1, 1.6 if length > 0.1 else 1, 1))
    path = [roots]
    for _ in range(steps):
        heading = unit(heading + step * (0, 0, -22) + frizz * rng.normal(size=roots.shape))
        point = path[-1] + step * heading
        hug = hug + 0.012 + 0.06 * frizz * rng.random(hug.shape)
        reach = np.linalg.norm(point / oval, axis=1, keepdims=True)
        point = np.where((reach < hug) | (point[:, 2:] > 0.02), point * hug / reach, point)
        on_face = (point[:, 0] > face_edge) & (point[:, 2] < fringe)
        point[on_face] = path[-1][on_face] + 1e-4 * heading[on_face]
        heading = unit(point - path[-1])
        path.append(point)
    return np.stack(path, axis=1)
