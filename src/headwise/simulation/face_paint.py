"""Skin, eyes, brows, lips and beard, painted on a head's texture."""

import numpy as np
from numpy.random import Generator

from headwise.arrays import Floats
from headwise.simulation.looks import Looks
from headwise.simulation.patterns import noise, paint, ramp
from headwise.simulation.skull import Skull, spot

TEXTURE_SHAPE = (128, 192)


def paint_face(rng: Generator, looks: Looks, skull: Skull) -> Floats:
    azimuth, y, z = skull.coordinates(*TEXTURE_SHAPE)
    texture = np.full((*TEXTURE_SHAPE, 3), looks.skin, np.float32)
    texture *= 1 + 0.025 * noise(rng, TEXTURE_SHAPE, (12, 18))[..., None]
    texture *= 1 - 0.25 * ramp(z, -0.1, -0.116)[..., None]
    face = slice(TEXTURE_SHAPE[1] // 5, -TEXTURE_SHAPE[1] // 5)
    _paint_eyes(rng, looks, skull, texture[:, face], y[:, face], z[:, face])
    _paint_nose_and_mouth(rng, looks, skull, texture[:, face], y[:, face], z[:, face])
    if looks.beard:
        cheek_line = np.interp(azimuth, [0.25, 0.6, 1.1, 1.35], [-0.05, -0.056, -0.04, 0.0])
        reach = 0.55 if rng.random() < 0.25 else 1.5  # a goatee, or up to the ears
        cover = ramp(z, cheek_line + 0.006, cheek_line - 0.01) * ramp(azimuth, reach + 0.1, reach)
        cover *= 1 - ramp(spot(y, z, (0, skull.mouth_z - 0.002), (0.026, 0.009)), 0.2, 0.6)
        bristle = 1 + 0.2 * noise(rng, TEXTURE_SHAPE, (50, 90))
        paint(texture, looks.hair, np.clip(looks.beard * cover * bristle, 0, 1))
    return texture


def _paint_eyes(
    rng: Generator, looks: Looks, skull: Skull, texture: Floats, y: Floats, z: Floats
) -> None:
    eye = (skull.eye_y, skull.eye_z)
    shade = looks.skin * (0.55, 0.52, 0.55)
    paint(texture, shade, rng.uniform(0.25, 0.95) * spot(y, z, eye, (0.023, 0.014)))
    opening = rng.uniform(0.003, 0.0062) if rng.random() > 0.08 else 0.001
    lashes = spot(y, z, (eye[0] + 0.001, eye[1] + 0.0018), (0.016, opening + 0.001))
    paint(texture, looks.skin * 0.17, rng.uniform(0.6, 1) * ramp(lashes, 0.25, 0.5))
    open_eye = ramp(spot(y, z, eye, (0.0135, opening)), 0.3, 0.5)
    paint(texture, np.full(3, rng.uniform(90, 170)) + looks.skin * 0.15, open_eye)
    glance = rng.normal(0, 0.0028)  # eyes do not always look where the nose points
    iris = ramp(spot(y - glance, z, eye, (0.0065, 0.0065)), 0.3, 0.5)
    colour = (75, 66, 55) if rng.random() < 0.2 else (20, 25, 36)
    paint(texture, colour, iris * open_eye)
    arch = z + rng.uniform(2, 11) * (np.abs(y) - eye[0] - 0.004) ** 2
    brow_centre = (eye[0] + 0.002, eye[1] + rng.uniform(0.014, 0.024))
    brow = spot(y, arch, brow_centre, (rng.uniform(0.018, 0.025), rng.uniform(0.003, 0.006)))
    paint(texture, np.minimum(looks.hair, 90) * 0.9, rng.uniform(0.4, 1) * ramp(brow, 0.15, 0.7))


def _paint_nose_and_mouth(
    rng: Generator, looks: Looks, skull: Skull, texture: Floats, y: Floats, z: Floats
) -> None:
    flush = looks.skin * (0.8, 0.76, 0.96)
    paint(texture, flush, rng.uniform(0, 0.6) * spot(y, z, (0.043, -0.032), (0.022, 0.02)))
    nostrils = spot(y, z, (0.009, skull.nose_z - 0.009), (0.007, 0.0035))
    paint(texture, looks.skin * 0.3, rng.uniform(0.5, 0.95) * nostrils)
    crease = spot(y + np.sign(y) * 0.45 * (z + 0.055), z, (0.029, -0.055), (0.0035, 0.016))
    paint(texture, looks.skin * 0.6, rng.uniform(0, 0.6) * crease)
    curve = z - rng.normal(2, 5) * y**2
    half_width, mouth = rng.uniform(0.021, 0.029), (0.0, skull.mouth_z)
    lips = spot(y, curve, mouth, (half_width, rng.uniform(0.006, 0.011)))
    redness = rng.uniform(0.25, 0.9) if rng.random() > 0.08 else 1.8
    paint(texture, looks.skin * (1 - redness * np.array([0.3, 0.4, 0.16])), ramp(lips, 0.25, 0.55))
    gap = rng.uniform(0.003, 0.007) if rng.random() < 0.25 else 0.0017
    paint(texture, looks.skin * 0.25, 0.85 * spot(y, curve, mouth, (half_width, gap)))
    if gap > 0.005:
        teeth = spot(y, curve - 0.001, mouth, (half_width * 0.7, 0.003))
        paint(texture, (185, 195, 205), ramp(teeth, 0.3, 0.6))
    paint(texture, looks.skin * 0.65, 0.5 * spot(y, z, (0, mouth[1] - 0.016), (0.016, 0.004)))
