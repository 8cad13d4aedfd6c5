"""Training pictures for both networks: sprites among real clutter, worn down."""

import math
from dataclasses import dataclass, field
from random import Random

import cv2
import numpy as np

from headwise.arrays import Floats, Image
from headwise.training.networks.backdrops import Backdrops
from headwise.training.networks.pasting import Point, paste
from headwise.training.networks.sprites import Sprites
from headwise.training.networks.wear import anonymise, cut_off, shaded, worn
from headwise.vision import describer, detector
from headwise.vision.network import HEAD_WIDTH_M

SCENE_PX = 112
_CROP_MIDDLE = (describer.CROP_PX - 1) / 2
_REPLAY_SHARE = 0.45
IS_REAL = describer.LOG_SPREAD
"""Targets share the output's columns; this one has no target, and marks real heads instead."""


@dataclass(frozen=True)
class CropStyle:
    """What one network's crops are like."""

    px_per_m: float
    decoy_share: float
    loose_share: float  # of the heads: those that are far off the middle, or of the wrong size
    shaded_share: float


WIDE = CropStyle(describer.CROP_PX / describer.CROP_M, 0.32, 0.4, 0.0)
CLOSE_UP = CropStyle(describer.CROP_PX / describer.CLOSE_UP_M, 0.2, 0.06, 0.5)


@dataclass(frozen=True, eq=False)
class Composer:
    rng: Random
    backdrops: Backdrops
    portraits: Sprites
    figures: Sprites
    limbs: Sprites
    real: Sprites | None = None
    real_share: float = 0.17  # of the heads
    style: CropStyle = WIDE
    hard_decoys: list[Image] = field(default_factory=list)  # that once fooled the describer

    def crop(self) -> tuple[Image, list[float]]:
        """A crop for the describer, and the first columns of its output as they should be."""
        rng = self.rng
        if rng.random() < self.style.decoy_share:
            is_replay = self.hard_decoys and rng.random() < _REPLAY_SHARE
            decoy = self._replayed_decoy() if is_replay else self.decoy()
            return self._worn(decoy), [0.0] * describer.DESCRIPTOR.start
        canvas = self._background(describer.CROP_PX)
        is_loose = rng.random() < self.style.loose_share
        reach = min(abs(rng.gauss(0, 0.065 if is_loose else 0.022)), 0.115)
        log_size = min(max(rng.gauss(0, 0.22 if is_loose else 0.07), -0.5), 0.5)
        at, scale = self._around((_CROP_MIDDLE, _CROP_MIDDLE), reach), math.exp(log_size)
        head_px = HEAD_WIDTH_M * self.style.px_per_m * scale
        if rng.random() < 0.22:
            behind = self._around(at, 2 * reach + rng.uniform(0.09, 0.4))
            self._add_person(canvas, self.figures, behind, head_px * rng.uniform(0.55, 1))
        is_real = self.real is not None and rng.random() < self.real_share
        sprites = self.real if self.real and is_real else self.portraits
        facing, crown = self._add_person(canvas, sprites, at, head_px)
        cover = rng.random()
        if cover < 0.07:
            x, y = self._around(at, reach + rng.uniform(0.15, 0.26))
            ahead = (x, max(y, 2 * at[1] - y))  # any higher, and their body would hide the head
            self._add_person(canvas, self.figures, ahead, head_px * rng.uniform(1, 1.3))
        elif cover < 0.13:
            self._add_object(canvas, self._around(at, rng.uniform(0.1, 0.17)), head_px)
        elif cover < 0.18:
            self._add_edge(canvas, self._around(at, rng.uniform(0.015, 0.1)), at)
        if rng.random() < (0.4 if is_real else 0.1):
            cut_off(rng, canvas, at, head_px)
        unit_px = describer.OFFSET_UNIT_M * self.style.px_per_m
        offset = [(at[0] - _CROP_MIDDLE) / unit_px, (_CROP_MIDDLE - at[1]) / unit_px]
        target = [1.0, *offset, log_size / describer.LOG_SIZE_UNIT, *facing, is_real, *crown[:2]]
        return self._worn(canvas), target

    def scene(self) -> tuple[Image, Floats]:
        """A picture for the detector, and each head's column, row and width."""
        rng = self.rng
        canvas = self._background(SCENE_PX)
        for _ in range(rng.randrange(5)):
            anywhere = (rng.uniform(0, SCENE_PX), rng.uniform(0, SCENE_PX))
            self._add_object(canvas, anywhere, rng.uniform(12, 50))
        heads: list[tuple[float, float, float]] = []
        # Top first: whoever stands lower in the picture is nearer, and hides nobody's head.
        for row in sorted(rng.uniform(-0.35, 1) * SCENE_PX for _ in range(rng.randrange(7))):
            width = math.exp(rng.uniform(math.log(6.5), math.log(detector.LARGEST_PX * 1.2)))
            column = rng.uniform(0, SCENE_PX)
            if any(math.dist((column, row), head[:2]) < 0.55 * (width + head[2]) for head in heads):
                continue
            sprites = self.real if self.real and rng.random() < self.real_share else self.figures
            self._add_person(canvas, sprites, (column, row), width, is_whole=True)
            heads.append((column, row, width))
        if heads and rng.random() < 0.06 and heads[-1][1] > 0:
            heads = heads[-1:]
            canvas = self._background(SCENE_PX)
            self._add_person(canvas, self.real or self.figures, heads[0][:2], heads[0][2])
            cut_off(rng, canvas, heads[0][:2], heads[0][2])
        return worn(rng, canvas, 0.8), np.reshape(heads, (-1, 3))

    def _worn(self, crop: Image) -> Image:
        if self.rng.random() < self.style.shaded_share:
            crop = shaded(self.rng, crop)
        return worn(self.rng, crop, 0.45)

    def _around(self, point: Point, distance_m: float) -> Point:
        angle, reach = self.rng.uniform(0, 2 * math.pi), distance_m * self.style.px_per_m
        return point[0] + reach * math.cos(angle), point[1] + reach * math.sin(angle)

    def _tint(self, brightness: float, cast: float) -> tuple[float, float, float]:
        gain, rng = self.rng.lognormvariate(0, brightness), self.rng
        return gain * rng.gauss(1, cast), gain * rng.gauss(1, cast / 2), gain * rng.gauss(1, cast)

    def _background(self, side: int) -> Image:
        rng = self.rng
        canvas = np.empty((side, side, 3), np.uint8)
        scene = rng.choice(self.backdrops.scenes)
        anchor = (rng.uniform(20, scene.shape[1] - 20), rng.uniform(20, scene.shape[0] - 20))
        zoom = rng.uniform(0.5, 1.6) if rng.random() < 0.93 else 12  # or a plain wall
        turn = rng.gauss(0, 0.15) if rng.random() < 0.8 else rng.uniform(0, 2 * math.pi)
        middle, mirror = (side / 2, side / 2), rng.choice((-1, 1))
        paste(canvas, scene, anchor, middle, zoom, turn, mirror, self._tint(0.25, 0.09))
        return canvas

    def _add_person(
        self, canvas: Image, sprites: Sprites, at: Point, head_px: float, is_whole: bool = False
    ) -> tuple[list[float], list[float]]:
        """Paste somebody with their head `at` a pixel; return its facing and crown as pasted."""
        rng = self.rng
        index = sprites.draw(rng)
        centre, pixels_per_m, *axes = sprites.labels[index].tolist()
        pixels, anchor = sprites.pixels[index], (float(centre[0]), float(centre[1]))
        scale = head_px / (HEAD_WIDTH_M * pixels_per_m)
        is_real = sprites is self.real
        if is_real and is_whole:  # a portrait's edge would otherwise run across the scene
            pixels = cv2.copyMakeBorder(pixels, 1, 60, 1, 1, cv2.BORDER_REPLICATE)
            pixels[[0, -1]] = pixels[:, [0, -1]] = 0
            anchor = (anchor[0] + 1, anchor[1] + 1)
        if scale < 0.5:
            pixels, anchor, scale = cv2.pyrDown(pixels), (anchor[0] / 2, anchor[1] / 2), 2 * scale
        turn, mirror = rng.gauss(0, 0.1 if rng.random() < 0.75 else 0.4), rng.choice((-1, 1))
        tint = self._tint(0.3, 0.05) if is_real else self._tint(0.12, 0.02)
        paste(canvas, pixels, anchor, at, scale, turn, mirror * rng.gauss(1, 0.035), tint)
        cos, sin = math.cos(turn), math.sin(turn)
        facing, crown = (
            [mirror * x * cos + y * sin, y * cos - mirror * x * sin, z]
            for x, y, z in (axis.tolist() for axis in axes)
        )
        if facing[2] > -0.2 and rng.random() < 0.07:
            face = (at[0] + 0.35 * head_px * facing[0], at[1] + head_px * (0.25 - 0.3 * facing[1]))
            anonymise(rng, canvas, face, head_px)
        return facing, crown

    def _add_object(self, canvas: Image, at: Point, size_px: float) -> None:
        rng = self.rng
        thing = rng.choice(self.backdrops.objects)
        middle, scale = (thing.shape[1] / 2, thing.shape[0] / 2), size_px / max(thing.shape)
        stretch = rng.choice((-1, 1)) * rng.uniform(0.7, 1.2)
        tint = self._tint(0.35, 0.15)
        if rng.random() < 0.35:  # or else heads would be the only real things in skin colours
            thing, tone = thing[..., [1, 1, 1, 3]], rng.uniform(0.5, 1.3)
            tint = (tone * rng.uniform(0.5, 0.8), tone * rng.uniform(0.7, 0.85), tone)
        paste(canvas, thing, middle, at, scale, rng.gauss(0, 1), stretch, tint)

    def _add_limb(self, canvas: Image, at: Point, head_px: float) -> None:
        rng, index = self.rng, self.rng.randrange(len(self.limbs))
        label = self.limbs.labels[index]
        scale = head_px / (HEAD_WIDTH_M * label["pixels_per_m"]) * rng.uniform(1, 1.9)
        anchor, turn, tint = label["centre"].tolist(), rng.gauss(0, 0.9), self._tint(0.2, 0.03)
        paste(canvas, self.limbs.pixels[index], anchor, at, scale, turn, 1.0, tint)

    def _add_edge(self, canvas: Image, through: Point, away_from: Point) -> None:
        """Hide the half plane beyond a point, as a pillar or a screen would."""
        rows, columns = np.ogrid[: len(canvas), : len(canvas)]
        outward = np.subtract(through, away_from)
        hidden = (columns - through[0]) * outward[0] + (rows - through[1]) * outward[1] > 0
        np.copyto(canvas, self._background(len(canvas)), where=hidden[..., None])

    def _replayed_decoy(self) -> Image:
        rng, middle = self.rng, (_CROP_MIDDLE, _CROP_MIDDLE)
        canvas = np.zeros((describer.CROP_PX, describer.CROP_PX, 3), np.uint8)
        decoy = cv2.cvtColor(rng.choice(self.hard_decoys), cv2.COLOR_BGR2BGRA)
        at, zoom = self._around(middle, rng.uniform(0, 0.025)), rng.uniform(1, 1.2)
        paste(canvas, decoy, middle, at, zoom, rng.gauss(0, 0.08), 1.0, self._tint(0.1, 0.04))
        return canvas

    def decoy(self) -> Image:
        """Anything but a head in the middle: an object, a body, or a head too far aside."""
        rng, middle = self.rng, (_CROP_MIDDLE, _CROP_MIDDLE)
        canvas = self._background(describer.CROP_PX)
        head_px, kind = HEAD_WIDTH_M * self.style.px_per_m, rng.random()
        if kind < 0.24:
            for _ in range(rng.randint(1, 3)):
                near = self._around(middle, rng.uniform(0, 0.12))
                self._add_object(canvas, near, rng.uniform(22, 60))
        elif kind < 0.42:
            for _ in range(rng.randint(1, 2)):
                self._add_limb(canvas, self._around(middle, rng.uniform(0, 0.04)), head_px)
        elif kind < 0.56:
            scale = rng.uniform(0.7, 2)
            rise = (0.26 + 1.2 * rng.random() ** 2) * self.style.px_per_m * scale
            head = (middle[0] + rng.gauss(0, 22 * scale), middle[1] - rise)
            self._add_person(canvas, self.figures, head, head_px * scale)
        elif kind < 0.6:
            aside = self._around(middle, rng.uniform(0.19, 0.3))
            self._add_person(canvas, self.figures, aside, head_px * rng.uniform(0.7, 1.2))
        elif kind < 0.7:
            self._add_trunk(canvas, head_px * rng.uniform(0.3, 0.6))
        elif kind < 0.73:  # an ear or an eye, as large as a head should be
            scale = rng.uniform(2.5, 4)
            aside = self._around(middle, scale * rng.uniform(0.03, 0.1))
            self._add_person(canvas, self.real or self.portraits, aside, head_px * scale)
        elif kind < 0.76:
            canvas = _in_skin_colour(rng, canvas)
        return canvas

    def _add_trunk(self, canvas: Image, head_px: float) -> None:
        """A chest is as good an oval as a face, above all when it is bare."""
        rng, index = self.rng, self.figures.draw(self.rng)
        label, pixels = self.figures.labels[index], self.figures.pixels[index]
        chest = label["centre"] + (0, rng.uniform(0.35, 0.6) * label["pixels_per_m"])
        if rng.random() < 0.6:
            pixels = np.dstack([_in_skin_colour(rng, pixels[..., :3]), pixels[..., 3]])
        scale, at = head_px / (HEAD_WIDTH_M * label["pixels_per_m"]), (_CROP_MIDDLE,) * 2
        paste(canvas, pixels, chest.tolist(), at, scale, rng.gauss(0, 0.2), rng.gauss(1.1, 0.1))


def _in_skin_colour(rng: Random, picture: Image) -> Image:
    grey = np.sqrt(picture[..., 1:2] / np.float32(255)) * rng.uniform(90, 255)
    return (grey * np.array([rng.uniform(0.5, 0.8), rng.uniform(0.7, 0.85), 1])).astype(np.uint8)
