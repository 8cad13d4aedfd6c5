"""Cut-outs of people with known head poses, from which training pictures are composed."""

from dataclasses import dataclass, replace
from pathlib import Path
from random import Random

import numpy as np
from numpy.random import Generator

from headwise.arrays import Floats, Image, Ints
from headwise.geometry.angles import direction, orientation
from headwise.geometry.camera import Camera
from headwise.geometry.rig import UP
from headwise.geometry.sightlines import view_axes
from headwise.geometry.triangulation import distance_to_rays
from headwise.simulation.lighting import light_figure, random_light
from headwise.simulation.mesh import unit
from headwise.simulation.person import random_person
from headwise.simulation.poses import random_posture
from headwise.simulation.raster import render

_POSES_PER_PERSON = 5
_VIEWS_PER_POSE = 2

LABEL = np.dtype(
    [
        ("centre", "f4", 2),  # of the head or the limb, in pixels
        ("pixels_per_m", "f4"),
        ("facing", "f4", 3),  # right, up and towards the camera; NaN if unknown
        ("crown", "f4", 3),  # likewise, out of the top of the head
    ]
)


@dataclass(frozen=True, eq=False)
class Sprites:
    """Upright pictures with premultiplied alpha, and a `LABEL` for each."""

    pixels: Image
    labels: np.ndarray
    lots: Ints | None = None  # the indices to draw from, with repeats; otherwise all alike

    def __len__(self) -> int:
        return len(self.labels)

    def draw(self, rng: Random) -> int:
        if self.lots is None:
            return rng.randrange(len(self))
        return int(self.lots[rng.randrange(len(self.lots))])


def favouring_faces(portraits: Sprites) -> Sprites:
    """Faces come four times as often as backs of heads; the darkest third, twice as often again."""
    column, row = np.rint(portraits.labels["centre"][0]).astype(int)
    levels = portraits.pixels[:, row + 5, column - 8 : column + 9, :3].mean(axis=(1, 2))
    counts = np.where(portraits.labels["facing"][:, 2] > -0.3, 4, 1)
    counts[levels < np.quantile(levels, 1 / 3)] *= 2
    return replace(portraits, lots=np.repeat(np.arange(len(portraits)), counts))


@dataclass(frozen=True)
class Framing:
    name: str
    width: int
    height: int
    aim_row: float
    pixels_per_m: float
    aims_at_limb: bool = False  # rather than at the head


PORTRAIT = Framing("portraits", 96, 96, 43.5, 180.0)
FIGURE = Framing("figures", 144, 240, 35.5, 115.0)
LIMB = Framing("limbs", 80, 80, 39.5, 170.0, aims_at_limb=True)


def simulated_sprites(folder: Path, framing: Framing, count: int, seed: int) -> Sprites:
    """Render sprites into `folder`, or open those that an earlier run left there."""
    stem = f"{framing.name}-{count}-{seed}"
    pixel_file, label_file = folder / f"{stem}.npy", folder / f"{stem}-labels.npy"
    if not label_file.exists():
        folder.mkdir(parents=True, exist_ok=True)
        shape = (count, framing.height, framing.width, 4)
        pixels = np.lib.format.open_memmap(pixel_file, "w+", np.uint8, shape)
        labels = np.zeros(count, LABEL)
        _render_all(np.random.default_rng([seed, framing.width]), framing, Sprites(pixels, labels))
        pixels.flush()
        np.save(label_file, labels)
    return Sprites(np.asarray(np.load(pixel_file, mmap_mode="r")), np.load(label_file))


def _render_all(rng: Generator, framing: Framing, sprites: Sprites) -> None:
    centre = ((framing.width - 1) / 2, framing.aim_row)
    for index in range(len(sprites)):
        if index % (_POSES_PER_PERSON * _VIEWS_PER_POSE) == 0:
            person = random_person(rng)
        if index % _VIEWS_PER_POSE == 0:
            posture = random_posture(rng, head_pan=0.0)
            figure = light_figure(person, posture, random_light(rng))
        distance = float(np.exp(rng.uniform(np.log(0.7), np.log(7))))
        position = figure.head_centre + distance * _random_viewpoint(rng)
        focal = framing.pixels_per_m * distance
        matrix = np.array([[focal, 0, centre[0]], [0, focal, centre[1]], [0, 0, 1]])
        lens = Camera("sprite", framing.width, framing.height, matrix)
        aim = figure.head_centre
        if framing.aims_at_limb:
            aim = _limb(rng, person.skeleton.joints(person.skeleton.pose(posture)), aim, position)
        camera = lens.aimed(position, aim)
        layer = render(figure, camera)
        if layer is not None:
            sprites.pixels[index] = layer.whole(camera)
        head = orientation(posture.head_pan, posture.head_tilt, posture.head_roll)
        in_view = view_axes(position, figure.head_centre, UP) @ head
        sprites.labels[index] = (centre, framing.pixels_per_m, in_view[:, 0], in_view[:, 2])


def _limb(rng: Generator, joints: Floats, head: Floats, camera: Floats) -> Floats:
    """A joint, most often a hand, that does not appear next to the head."""
    is_apart = distance_to_rays(head, camera, unit(joints - camera)) > 0.2
    chances = np.repeat([5, 2, 1, 1], 2) * is_apart + 1e-6
    return rng.choice(joints, p=chances / chances.sum())


def _random_viewpoint(rng: Generator) -> Floats:
    """Room cameras all around and above; drones and webcams in front, at about eye level."""
    if rng.random() < 0.27:
        return direction(rng.uniform(-1.8, 1.8), rng.normal(0.03, 0.2))
    elevation = rng.normal(0.22, 0.2) if rng.random() < 0.8 else rng.uniform(-0.6, 1.15)
    return direction(rng.uniform(-np.pi, np.pi), elevation)
