"""A whole simulated person."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.random import Generator

from headwise.simulation import headwear
from headwise.simulation.body import body_surfaces
from headwise.simulation.face_paint import TEXTURE_SHAPE, paint_face
from headwise.simulation.hair import hair_texture, loose_hair, random_scalp, with_hair_shell
from headwise.simulation.looks import Looks, random_looks
from headwise.simulation.mesh import Mesh, Surface, assemble, ellipsoid
from headwise.simulation.patterns import noise, paint
from headwise.simulation.skeleton import Bone, Skeleton
from headwise.simulation.skull import Skull, random_skull


@dataclass(frozen=True, eq=False)
class Person:
    looks: Looks
    skeleton: Skeleton
    mesh: Mesh


def random_person(rng: Generator, **fixed_looks: Any) -> Person:
    """Draw a person; keywords fix traits of their `Looks`."""
    looks = random_looks(rng, **fixed_looks)
    skeleton = Skeleton(
        height=looks.height_m,
        head_scale=(looks.height_m / 1.71) ** 0.35 * rng.normal(1, 0.022),
        shoulder_y=looks.height_m * rng.uniform(0.093, 0.108) * looks.build**0.5,
        hip_y=rng.uniform(0.078, 0.095) * looks.build**0.7,
        head_forward=rng.uniform(0.015, 0.055),
    )
    head = [
        surface.placed(skeleton.head_scale, skeleton.rest_head_centre, Bone.HEAD)
        for surface in _head_surfaces(rng, looks)
    ]
    return Person(looks, skeleton, assemble(head + body_surfaces(rng, looks, skeleton)))


def _head_surfaces(rng: Generator, looks: Looks) -> list[Surface]:
    skull, scalp = random_skull(rng), random_scalp(rng, looks)
    texture = paint_face(rng, looks, skull)
    azimuth, _, z = skull.coordinates(*TEXTURE_SHAPE)
    ragged = z + rng.uniform(0.001, 0.005) * noise(rng, z.shape, (6, 50))
    density = rng.uniform(0.55, 1) if looks.hair_style in ("cropped", "bald") else 1.0
    cover = density * scalp.cover(azimuth, ragged, softness=rng.uniform(0.003, 0.011))
    paint(texture, hair_texture(rng, looks, TEXTURE_SHAPE), cover)
    shell = with_hair_shell(rng, skull, scalp)
    surfaces = [Surface(shell[None], texture, gloss=rng.uniform(0.02, 0.16))]
    surfaces += loose_hair(rng, looks, skull, scalp, shell) + headwear.hat(rng, looks.hat, skull)
    if looks.hat != "scarf":
        surfaces += _ears(rng, looks, skull)
    if looks.glasses:
        surfaces += headwear.glasses(rng, skull)
    if looks.mask:
        surfaces += headwear.mask(rng, skull)
    return surfaces


def _ears(rng: Generator, looks: Looks, skull: Skull) -> list[Surface]:
    size, flare = rng.normal(1, 0.1), rng.uniform(0.15, 0.7)
    down, around = np.meshgrid(np.linspace(-1, 1, 16), np.linspace(-1, 1, 32), indexing="ij")
    hollow = np.exp(-((down / 0.35) ** 2) - ((np.abs(around) - 0.43) / 0.13) ** 2)
    texture = looks.skin * (0.9, 0.88, 0.98) * (1 - 0.55 * hollow)[..., None]
    ears = []
    for side in (-1, 1):
        ear = ellipsoid((0, 0, 0), size * np.array([0.017, 0.006, 0.031]))
        ear[..., 1] += side * (0.15 * ear[..., 2] - flare * ear[..., 0])
        ear[..., 0] -= 0.2 * ear[..., 2]
        ears.append(Surface(ear + np.array([-0.008, side * skull.half_width, -0.014]), texture))
    return ears
