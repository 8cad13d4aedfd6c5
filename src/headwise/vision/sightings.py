"""Looking for a head at a guessed point in space, and what is found there."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from headwise.arrays import Floats, Image, Ints
from headwise.geometry.camera import Camera
from headwise.geometry.sightlines import view_axes
from headwise.vision.crops import upright_crops
from headwise.vision.describer import CROP_M, CROP_PX, Describer, Descriptions
from headwise.vision.network import HEAD_WIDTH_M
from headwise.vision.retouch import Retouch


@dataclass(frozen=True, eq=False)
class View:
    """An image with the camera that took it."""

    camera: Camera
    image: Image
    retouch: Retouch | None = None  # what self-teaching found for this camera


@dataclass(frozen=True, eq=False)
class Sightings:
    """One row per look; points and directions are in the cameras' world frame."""

    origins: Floats
    guesses: Floats
    axes: Floats
    found: Descriptions

    @cached_property
    def points(self) -> Floats:
        """The guesses, moved sideways onto the heads."""
        return self.guesses + np.einsum("ni,nij->nj", self.found.offset, self.axes[:, :2])

    @cached_property
    def rays(self) -> Floats:
        """Unit vectors from the cameras to the heads."""
        reach = self.points - self.origins
        return reach / np.linalg.norm(reach, axis=1, keepdims=True)

    @property
    def heads(self) -> Floats:
        """Where each head is by one view alone, if it is of average size."""
        return self.origins + (self.points - self.origins) / self.found.size[:, None]

    @property
    def facing(self) -> Floats:
        """Unit vectors out of the faces."""
        return np.einsum("ni,nij->nj", self.found.facing, self.axes)

    @property
    def crowns(self) -> Floats:
        """The directions out of the tops of the heads, less the part along each line of sight."""
        return np.einsum("ni,nij->nj", self.found.crown, self.axes[:, :2])


def look(
    describer: Describer, views: Mapping[int, View], which: Ints, guesses: Floats, up: Floats
) -> Sightings:
    """Describe what view `which[n]` shows at `guesses[n]`, with `up` (3, or N × 3) upright."""
    origins = np.array([views[index].camera.position for index in which.tolist()]).reshape(-1, 3)
    axes = view_axes(origins, guesses, up)
    crops = np.empty((len(guesses), CROP_PX, CROP_PX, 3), np.uint8)
    for index in set(which.tolist()):
        own, view = which == index, views[index]
        crops[own] = upright_crops(
            view.image, view.camera, guesses[own], axes[own], CROP_M, CROP_PX
        )
        if view.retouch:
            crops[own] = view.retouch(crops[own])
    return Sightings(origins, guesses, axes, describer(crops))


def guess_heads(camera: Camera, pixels: Floats, widths_px: Floats) -> Floats:
    """Where average heads must be to look so wide at those pixels."""
    half_steps = np.array([(0.5, 0), (-0.5, 0), (0, 0.5), (0, -0.5)])
    rays = camera.rays(pixels[:, None] + half_steps)
    radians_per_px = np.linalg.norm(rays[:, ::2] - rays[:, 1::2], axis=-1).mean(axis=1)
    return (
        camera.position + rays.mean(axis=1) * (HEAD_WIDTH_M / (widths_px * radians_per_px))[:, None]
    )
