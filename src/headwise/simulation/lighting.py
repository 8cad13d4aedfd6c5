"""Posing and lighting a mesh's vertices."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.random import Generator

from headwise.arrays import Floats
from headwise.compiled import compiled
from headwise.geometry.angles import direction
from headwise.simulation.mesh import Mesh, unit
from headwise.simulation.person import Person
from headwise.simulation.skeleton import Posture

_SHADOW_CELLS, _SHADOW_CELL_M, _SHADOW_BIAS_M = 48, 0.013, 0.022


@dataclass(frozen=True, eq=False)
class Light:
    """Sky light, and a key and a fill lamp far away; colours multiply the surface's."""

    ambient: Floats
    directions: Floats  # 2 × 3, towards the lamps
    colours: Floats  # 2 × 3


@dataclass(frozen=True, eq=False)
class Figure:
    """A posed and lit person, ready for any camera."""

    mesh: Mesh
    head_centre: Floats
    points: Floats
    normals: Floats
    shades: Floats  # per vertex: diffuse blue, green, red, and the strength of highlights
    light: Light


def random_light(rng: Generator) -> Light:
    """From flat ceiling light to one hard, low window."""
    hardness = rng.uniform(0.2, 0.85)
    elevations = np.radians([rng.uniform(5, 85), rng.uniform(-5, 50)])
    warmth = 1 + np.outer(rng.normal(0, 0.06, 3), (-1, 0, 1))
    strengths = np.array([1 - hardness, 1.15 * hardness, rng.uniform(0, 0.35)])
    colours = strengths[:, None] * warmth
    return Light(colours[0], direction(rng.uniform(-np.pi, np.pi, 2), elevations), colours[1:])


def room_light(rng: Generator) -> Light:
    """Light for a whole room: never dark, and mostly from above."""
    light = random_light(rng)
    directions = direction(rng.uniform(-np.pi, np.pi, 2), rng.uniform((0.6, 0), (1.3, 0.7)))
    return replace(light, ambient=light.ambient + 0.15, directions=directions)


def light_figure(person: Person, posture: Posture, light: Light) -> Figure:
    mesh, bones = person.mesh, person.skeleton.pose(posture)
    head_centre = person.skeleton.head_centre(bones)
    points, normals = _skin(mesh.points, mesh.normals, mesh.bones, mesh.slack, bones)
    key = light.directions[0]
    sideways = unit(np.cross(key, (0.0, 0.0, 1.0)))
    lamp_axes = np.stack([sideways, np.cross(key, sideways), key])
    sunlit = _sunlit(((points - head_centre) @ lamp_axes.T).astype(np.float32))
    shades = _shade(normals, sunlit, mesh.gloss, light.ambient, light.directions, light.colours)
    return Figure(mesh, head_centre, points, normals, shades, light)


@compiled
def _skin(
    points: Floats, normals: Floats, owners: np.ndarray, slack: Floats, bones: Floats
) -> tuple[Floats, Floats]:
    moved, turned = np.empty_like(points), np.empty_like(normals)
    for i in range(len(points)):
        own, parent, share = owners[i, 0], owners[i, 1], slack[i]
        for row in range(3):
            point = bones[own, row, 3] * (1 - share) + bones[parent, row, 3] * share
            normal = 0.0
            for k in range(3):
                weight = bones[own, row, k] * (1 - share) + bones[parent, row, k] * share
                point += weight * points[i, k]
                normal += weight * normals[i, k]
            moved[i, row], turned[i, row] = point, normal
    return moved, turned


@compiled
def _sunlit(points: Floats) -> Floats:
    """Self-shadowing around the head. Points are in the lamp's frame, z towards the lamp."""
    nearest = np.full((_SHADOW_CELLS, _SHADOW_CELLS), -np.inf)
    lit = np.ones(len(points), np.float32)
    for is_lookup in (False, True):
        for i in range(len(points)):
            row = int(points[i, 0] / _SHADOW_CELL_M + _SHADOW_CELLS / 2)
            column = int(points[i, 1] / _SHADOW_CELL_M + _SHADOW_CELLS / 2)
            if not (0 <= row < _SHADOW_CELLS and 0 <= column < _SHADOW_CELLS):
                continue
            if is_lookup:
                behind = (nearest[row, column] - points[i, 2]) / _SHADOW_BIAS_M
                lit[i] = min(max(2 - behind, 0.2), 1.0)
            else:
                nearest[row, column] = max(nearest[row, column], points[i, 2])
    return lit


@compiled
def _shade(
    normals: Floats, sunlit: Floats, gloss: Floats, ambient: Floats, lamps: Floats, colours: Floats
) -> Floats:
    shades = np.empty((len(normals), 4), np.float32)
    for i in range(len(normals)):
        x, y, z = normals[i, 0], normals[i, 1], normals[i, 2]
        # Light wraps a little past the terminator, as it does through skin and cloth.
        key = max(x * lamps[0, 0] + y * lamps[0, 1] + z * lamps[0, 2] + 0.15, 0.0) * sunlit[i]
        fill = max(x * lamps[1, 0] + y * lamps[1, 1] + z * lamps[1, 2] + 0.15, 0.0)
        for c in range(3):
            linear = ambient[c] * (0.75 + 0.3 * z) + key * colours[0, c] + fill * colours[1, c]
            root = np.sqrt(linear)
            shades[i, c] = 0.7 * root + 0.3 * linear  # close to a display's gamma
        shades[i, 3] = 255 * gloss[i] * min(3 * key, 1.0) * colours[0, 1]
    return shades
