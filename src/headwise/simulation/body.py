"""A clothed body at rest, from the neck down."""

import numpy as np
from numpy.random import Generator

from headwise.arrays import Floats
from headwise.geometry.angles import orientation
from headwise.simulation.looks import Looks
from headwise.simulation.mesh import Surface, ellipsoid, loft, plain
from headwise.simulation.patterns import any_colour, clutter, material, noise, paint, ramp
from headwise.simulation.skeleton import ELBOW, HIP, KNEE, SHOULDER, WRIST, Bone, Skeleton


def body_surfaces(rng: Generator, looks: Looks, skeleton: Skeleton) -> list[Surface]:
    is_bare = rng.random() < 0.08
    shirt = _skin(rng, looks, 48, 96) if is_bare else material(rng, any_colour(rng), 48, 96)
    trousers = material(rng, any_colour(rng) * rng.uniform(0.4, 1), 24, 32)
    sleeve = 0.0 if is_bare else rng.choice([0.0, 0.6, 0.7, 1.3, 2.0, 2.0, 2.0])  # in limb segments
    leg = rng.choice([0.75, 2.0, 2.0, 2.0, 2.0])
    shoes = plain(looks.skin if rng.random() < 0.05 else any_colour(rng))
    h, girth = skeleton.height, looks.build
    surfaces = [_torso(rng, looks, skeleton, shirt, trousers), _neck(rng, looks, skeleton)]
    if not is_bare and rng.random() < 0.35:
        top = skeleton.rest_head_centre[2] - rng.uniform(0.115, 0.145)
        collar = [(-0.012, 0, top, 0.066, 0.066), (0, 0, top - 0.07, 0.088, 0.085)]
        surfaces.append(Surface(loft(collar), shirt[8:12] * rng.uniform(0.7, 1.2), Bone.TORSO))

    def limb(bone: int, y: float, ends: Floats, radii: Floats, cloth: Floats, cover: float) -> None:
        top, bottom = ends * h
        heights = [top + 0.7 * radii[0], top + 0.4 * radii[0], top - 0.02]
        heights += [0.6 * top + 0.4 * bottom, bottom, bottom - 0.7 * radii[2]]
        widths = girth * np.array([0.005, 0.7 * radii[0], *radii, 0.005])
        texture = _skin(rng, looks, 24, 32)
        dressed = np.interp(np.linspace(0, 5, 24), np.arange(6), heights) > top - cover * (
            top - bottom
        )
        if cover > 0:
            texture[dressed] = cloth[:24, :32][dressed]
        rings = [(0, y, z, width, width) for z, width in zip(heights, widths, strict=True)]
        surfaces.append(Surface(loft(rings, columns=11), texture, bone))

    for i, side in enumerate((1, -1)):
        arm_y, leg_y = side * skeleton.shoulder_y, side * skeleton.hip_y
        for bone, y, ends, radii, cloth, cover in (
            (Bone.UPPER_ARM, arm_y, (SHOULDER - 0.01, ELBOW), (52, 48, 40), shirt, sleeve),
            (Bone.FOREARM, arm_y, (ELBOW, WRIST), (40, 40, 26), shirt, sleeve - 1),
            (Bone.THIGH, leg_y, (HIP, KNEE), (86, 80, 56), trousers, leg),
            (Bone.SHIN, leg_y, (KNEE, 0.04), (56, 57, 38), trousers, leg - 1),
        ):
            limb(bone + i, y, np.array(ends), np.array(radii) / 1000, cloth, cover)
        surfaces.append(_hand(rng, looks, side, (0, arm_y, WRIST * h), Bone.FOREARM + i))
        foot = ellipsoid((0.055, leg_y, 0.04), (0.13, 0.048, 0.042))
        surfaces.append(Surface(foot, shoes, Bone.SHIN + i))
    return surfaces


def _skin(rng: Generator, looks: Looks, rows: int, columns: int) -> Floats:
    return looks.skin * (0.97 + 0.05 * noise(rng, (rows, columns), (8, 12)))[..., None]


def _hand(
    rng: Generator, looks: Looks, side: int, wrist: tuple[float, float, float], bone: int
) -> Surface:
    """A palm and five fingers, anywhere from spread to clenched."""
    curl, fan = rng.uniform(0, 1.4) ** 1.5, rng.uniform(0, 0.25)
    parts = [ellipsoid((0, 0, -0.05), (0.044, 0.019, 0.062), rows=5)]
    for x, top, splay in (
        *((0.02 * k, -0.09, fan * k) for k in (-1.5, -0.5, 0.5, 1.5)),
        (0.03, -0.03, 0.7),
    ):
        finger = ellipsoid((0, 0, -0.04), (0.011, 0.011, 0.047), rows=5)
        bend = orientation(0, splay, -side * (curl + rng.normal(0, 0.15)))
        parts.append(finger @ bend.T + (x, 0, top))
    points = np.concatenate(parts)[:, :, ::2] @ orientation(rng.normal(0, 0.7)).T + wrist
    return Surface(points, _skin(rng, looks, 8, 16), bone)


def _torso(
    rng: Generator, looks: Looks, skeleton: Skeleton, shirt: Floats, trousers: Floats
) -> Surface:
    h, girth, wide = skeleton.height, looks.build, skeleton.shoulder_y
    shoulder, hips = SHOULDER * h, skeleton.hip_y + 0.085 * girth
    belly = 0.105 * girth**1.6
    rings = np.array(
        [
            (-0.01, 0, shoulder + rng.uniform(0.06, 0.085), 0.04, 0.04),
            (-0.008, 0, shoulder + 0.046, 0.068, 0.085),
            (-0.004, 0, shoulder + 0.014, 0.082 * girth, wide),
            (0.0, 0, shoulder - 0.04, 0.102 * girth, wide + 0.005),
            (0.01, 0, shoulder - 0.14, rng.uniform(0.11, 0.13) * girth, wide - 0.015),
            (0.01, 0, 0.65 * h, belly, 0.145 * girth),
            (0.006, 0, 0.6 * h, belly, 0.148 * girth),
            (0.0, 0, 0.56 * h, 0.112 * girth, hips - 0.008),
            (-0.008, 0, HIP * h, 0.12 * girth, hips),
            (0.0, 0, (HIP - 0.045) * h, 0.07, hips - 0.04),
        ]
    )
    texture = shirt.copy()
    down, across = np.meshgrid(np.linspace(0, 9, 48), np.linspace(-1, 1, 96), indexing="ij")
    style = rng.random()
    if style < 0.25:  # an open jacket
        paint(texture, any_colour(rng), ramp(np.abs(across), 0.14, 0.1) * rng.uniform(0.6, 1))
    elif style < 0.45:  # a print on the chest
        texture[17:27, 39:57] = clutter(rng, 10, 18, 8)
    neckline = rng.uniform(0.7, 1.2) + rng.uniform(0, 2.4) * ramp(np.abs(across), 0.3, 0)
    paint(texture, looks.skin * 0.9, ramp(down, neckline + 0.1, neckline - 0.1))
    paint(texture, trousers.mean(axis=(0, 1)), down > rng.uniform(6.3, 8))
    slack = ramp(rings[:, 2], 0.64 * h, 0.54 * h)[:, None]
    return Surface(loft(rings, 21, 0.8), texture, Bone.TORSO, Bone.PELVIS, slack)


def _neck(rng: Generator, looks: Looks, skeleton: Skeleton) -> Surface:
    x, _, z = skeleton.rest_head_centre
    radius = rng.uniform(0.048, 0.06) * looks.build**0.6
    share = np.linspace(0, 1, 7)
    heights = z - 0.03 + (SHOULDER * skeleton.height + 0.03 - z) * share
    radii = radius * (1 + 0.9 * (share - 0.45) ** 2)
    rings = np.column_stack([(x - 0.018) * (1 - share) - 0.004, 0 * share, heights, radii, radii])
    texture = _skin(rng, looks, 12, 24) * np.linspace(0.72, 0.93, 12)[:, None, None]
    return Surface(
        loft(rings, 17), texture, Bone.HEAD, Bone.TORSO, ramp(share, 0.15, 0.85)[:, None]
    )
