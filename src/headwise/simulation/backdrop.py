"""The empty room as one camera sees it, ray-cast once."""

import math
from dataclasses import dataclass

import cv2
import numpy as np

from headwise.arrays import Floats, Image
from headwise.compiled import compiled
from headwise.geometry.camera import Camera
from headwise.simulation.furnishing import TEXTURE_PX, Room
from headwise.simulation.lighting import Light
from headwise.simulation.mesh import unit

_RAY_GRID_PX = 8
# Columns of a packed solid, after its centre (3) and half size (3).
_COS, _SIN, _TILE, _ROUND, _SHADOW, _RADIUS = range(6, 12)


@dataclass(frozen=True, eq=False)
class Backdrop:
    """Per pixel: colour, depth along the optical axis, and the world point seen."""

    image: Image
    depth: Floats
    points: Floats


def cast_backdrop(room: Room, light: Light, camera: Camera) -> Backdrop:
    solids = np.array(
        [
            [
                *np.asarray(s.centre),
                *np.asarray(s.half_size),
                *(math.cos(s.pan), math.sin(s.pan), s.tile_m, s.is_round, s.casts_shadow),
                np.linalg.norm(s.half_size),
            ]
            for s in room.solids
        ]
    )
    textures = np.stack([solid.texture for solid in room.solids]).astype(np.float32)
    rays = _pixel_rays(camera)
    lamps = np.vstack([light.ambient, light.colours, light.directions])
    image, distance = _trace(camera.position, rays, solids, textures, lamps)
    points = camera.position.astype(np.float32) + rays * distance[..., None]
    return Backdrop(image, distance * (rays @ camera.rotation[2]).astype(np.float32), points)


def _pixel_rays(camera: Camera) -> Floats:
    """Undistorting is slow and smooth, so it is done on a coarse grid that overhangs the image."""
    step = _RAY_GRID_PX
    columns, rows = (np.arange(-1, n // step + 2) * step for n in (camera.width, camera.height))
    pixels = np.dstack(np.meshgrid(columns, rows)) + (step - 1) / 2
    fine = cv2.resize(camera.rays(pixels).astype(np.float32), None, fx=step, fy=step)
    return unit(fine[step : step + camera.height, step : step + camera.width])


@compiled
def _trace(
    origin: Floats, rays: Floats, solids: Floats, textures: Floats, lamps: Floats
) -> tuple[Image, Floats]:
    height, width = rays.shape[:2]
    image, distances = np.zeros((height, width, 3), np.uint8), np.empty((height, width), np.float32)
    start, key = (origin[0], origin[1], origin[2]), (lamps[3, 0], lamps[3, 1], lamps[3, 2])
    everything, casters = np.arange(len(solids)), np.flatnonzero(solids[:, _SHADOW])
    sun = 1.0
    for y in range(height):
        for x in range(width):
            ray = (float(rays[y, x, 0]), float(rays[y, x, 1]), float(rays[y, x, 2]))
            distance, index = _first_hit(start, ray, solids, everything)
            distances[y, x] = distance
            if index < 0:
                continue
            near = distance - 1e-3
            point = (start[0] + near * ray[0], start[1] + near * ray[1], start[2] + near * ray[2])
            normal, u, v = _surface(point, solids, index)
            if x % 2 == 0:  # shadows are soft enough for every other pixel
                sun = 1.0 if _first_hit(point, key, solids, casters)[1] < 0 else 0.45
            direct = sun * max(normal[0] * key[0] + normal[1] * key[1] + normal[2] * key[2], 0.0)
            fill = abs(normal[0] * lamps[4, 0] + normal[1] * lamps[4, 1] + normal[2] * lamps[4, 2])
            pools = 1 + 0.1 * math.sin(1.1 * point[0] + point[2]) * math.cos(0.9 * point[1])
            for c in range(3):
                linear = 0.12 + 0.8 * lamps[0, c] + 0.7 * direct * lamps[1, c] + fill * lamps[2, c]
                image[y, x, c] = min(textures[index, v, u, c] * math.sqrt(linear) * pools, 255.0)
    return image, distances


Vector = tuple[float, float, float]


@compiled
def _first_hit(start: Vector, ray: Vector, solids: Floats, which: np.ndarray) -> tuple[float, int]:
    nearest, found = 100.0, -1
    for i in which:
        x, y, z = start[0] - solids[i, 0], start[1] - solids[i, 1], start[2] - solids[i, 2]
        along = x * ray[0] + y * ray[1] + z * ray[2]
        if x * x + y * y + z * z - along * along > solids[i, _RADIUS] ** 2:
            continue
        # In the solid's own frame and units, it is the unit cube or ball.
        cos, sin = solids[i, _COS], solids[i, _SIN]
        p = (
            (cos * x + sin * y) / solids[i, 3],
            (cos * y - sin * x) / solids[i, 4],
            z / solids[i, 5],
        )
        d = (
            (cos * ray[0] + sin * ray[1]) / solids[i, 3],
            (cos * ray[1] - sin * ray[0]) / solids[i, 4],
            ray[2] / solids[i, 5],
        )
        enter, leave = -math.inf, math.inf
        if solids[i, _ROUND]:
            a, b = d[0] ** 2 + d[1] ** 2 + d[2] ** 2, p[0] * d[0] + p[1] * d[1] + p[2] * d[2]
            enter = (-b - math.sqrt(b * b - a * (p[0] ** 2 + p[1] ** 2 + p[2] ** 2 - 1))) / a
        else:
            for k in range(3):
                low, high = (-1 - p[k]) / d[k], (1 - p[k]) / d[k]
                enter, leave = max(enter, min(low, high)), min(leave, max(low, high))
        if 0 < enter < min(leave, nearest):
            nearest, found = enter, i
    return nearest, found


@compiled
def _surface(point: Vector, solids: Floats, i: int) -> tuple[Vector, int, int]:
    """The world normal at a point on solid `i`, and the texel's column and row."""
    cos, sin = solids[i, _COS], solids[i, _SIN]
    x, y, z = point[0] - solids[i, 0], point[1] - solids[i, 1], point[2] - solids[i, 2]
    local = (cos * x + sin * y, cos * y - sin * x, z)
    a, b, c = local[0] / solids[i, 3], local[1] / solids[i, 4], z / solids[i, 5]
    largest = max(abs(a), abs(b), abs(c))
    across, down = (0, 1) if abs(c) == largest else (1, 2) if abs(a) == largest else (0, 2)
    if not solids[i, _ROUND]:
        a, b, c = a * (abs(a) == largest), b * (abs(b) == largest), c * (abs(c) == largest)
    u = local[across] / (solids[i, _TILE] or 2 * solids[i, 3 + across]) + 0.5
    v = 0.5 - local[down] / (solids[i, _TILE] or 2 * solids[i, 3 + down])
    normal = (cos * a - sin * b, sin * a + cos * b, c)
    return normal, int(u * TEXTURE_PX) % TEXTURE_PX, int(v * TEXTURE_PX) % TEXTURE_PX
