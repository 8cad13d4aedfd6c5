"""Hats, glasses and masks, in head coordinates."""

import numpy as np
from numpy.random import Generator

from headwise.arrays import Floats
from headwise.simulation.mesh import Surface, ellipsoid, plain, unit
from headwise.simulation.patterns import any_colour, material, ramp
from headwise.simulation.skull import Skull


def hat(rng: Generator, kind: str, skull: Skull) -> list[Surface]:
    if kind == "none":
        return []
    texture = material(rng, any_colour(rng), 32, 96)
    azimuth = np.abs(skull.azimuth)
    brow = rng.uniform(0.02, 0.06)
    if kind == "scarf":
        rim = np.interp(azimuth, [0, 0.7, 1.0, 1.15], [brow + 0.01, brow, 0.0, -0.112])
        shell = _shell(skull, 0.115, rim, 0.011)
        drape = ellipsoid((-0.025, 0, -0.13), (0.08, 0.085, 0.12))
        return [Surface(shell, texture), Surface(drape, texture)]
    nape = {"cap": rng.uniform(-0.01, 0.02), "beanie": rng.uniform(-0.055, 0.025), "brimmed": 0.03}
    rim = brow + (nape[kind] - brow) * ramp(azimuth, 0.3, 2.7)
    shell = _shell(skull, 0.115, rim, rng.uniform(0.006, 0.014))
    shell[..., 2] += rng.uniform(0, 0.028) * rng.random() * ramp(shell[..., 2], 0.05, 0.12)
    parts = [Surface(shell, texture, gloss=rng.uniform(0, 0.2))]
    if kind != "beanie":
        peak = np.pi if rng.random() < 0.15 else 0.0  # some wear it backwards
        peaked = 0.075 * np.maximum(np.cos(azimuth - peak), 0) ** 1.5 + 0.001
        reach = peaked if kind == "cap" else np.full_like(azimuth, rng.uniform(0.03, 0.07))
        inner = shell[0, -1]
        outer = inner + (unit(inner * (1, 1, 0)) - (0, 0, rng.uniform(0, 0.35))) * reach[:, None]
        parts.append(Surface(np.stack([inner, outer])[None], texture[-4:]))
    return parts


def mask(rng: Generator, skull: Skull) -> list[Surface]:
    azimuth = np.abs(skull.azimuth)
    top = np.interp(azimuth, [0, 1.2], [skull.eye_z - 0.012, skull.eye_z - 0.034])
    cloth = _shell(skull, top, np.full_like(top, -0.113), 0.005)[:, :, azimuth < 1.2]
    slack = np.interp(cloth[..., 2], [-0.113, skull.nose_z, 0], [0.092, 0.124, 0.1])
    cloth[..., 0] = np.maximum(cloth[..., 0], slack - 16 * cloth[..., 1] ** 2)
    colour = np.array([225, 205, 170]) if rng.random() < 0.5 else any_colour(rng)
    return [Surface(cloth, material(rng, colour, 12, 24))]


def glasses(rng: Generator, skull: Skull) -> list[Surface]:
    frame = plain(any_colour(rng) * rng.uniform(0.15, 0.7))
    half_height, thickness = rng.uniform(0.013, 0.021), rng.uniform(0.0008, 0.0045)
    is_dark = rng.random() < 0.14
    turn = np.linspace(0, 2 * np.pi, 15)
    outline = np.stack([np.cos(turn), np.sin(turn)], axis=-1)
    outline = np.sign(outline) * np.abs(outline) ** rng.uniform(0.5, 1)
    parts = []
    for side in (-1, 1):
        radii = np.array([0.025, half_height]) * np.array([[0.0 if is_dark else 1.0], [1.0]])
        rim = outline * (radii + np.array([[0], [thickness]]))[:, None]
        y, z = side * (skull.eye_y + 0.002) + rim[..., 0], skull.eye_z - 0.002 + rim[..., 1]
        lens = np.dstack([0.106 - 2.5 * y**2, y, z])[None]
        parts.append(Surface(lens, frame, gloss=0.3, normals=np.array([1.0, 0, 0])))
        wide = skull.half_width + 0.004
        arm = np.array([(0.108, 0), (0.105, 0.01), (0.097, 0.06), (0.07, wide), (-0.015, wide)])
        for piece in (arm[:2], arm[2:]):
            line = np.column_stack([piece * (1, side), np.full(len(piece), skull.eye_z + 0.007)])
            strip = np.stack([line + np.array([0, 0, thickness + 0.0005]), line])[None]
            parts.append(Surface(strip, frame, normals=unit(strip)))
    return parts


def _shell(skull: Skull, top: Floats | float, bottom: Floats, lift: float) -> Floats:
    """A sheet `lift` above the skin, between two heights that may vary with azimuth."""
    heights = top + (bottom - top) * np.linspace(0, 1, 14)[:, None] ** 1.6
    rows = np.arange(len(skull.points))
    at = np.interp(-heights, -skull.points[:, 0, 2], rows)
    above = np.minimum(at.astype(int), rows[-2])
    columns, share = np.arange(heights.shape[1]), (at - above)[..., None]
    points = skull.points[above, columns] * (1 - share) + skull.points[above + 1, columns] * share
    return (points + lift * unit(points))[None]
