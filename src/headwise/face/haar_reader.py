"""Reading faces by the Haar scores of Nagi, Di Caro, Giusti and Gambardella."""

import numpy as np

from headwise.arrays import Floats, Image
from headwise.face import cascades
from headwise.face.cascades import WINDOW_M
from headwise.face.readings import FACE_AHEAD_M, FACE_BELOW_M, Reading
from headwise.face.tables import upright_axes
from headwise.geometry.sightlines import view_axes
from headwise.vision.crops import upright_crops
from headwise.vision.sightings import View

# A region is rescaled so that its mean window is 42 px, which keeps the counts steady.
_METRES_PER_PX = WINDOW_M / 42
_REGION_PX, _SMALLEST_WINDOW_PX, _LARGEST_WINDOW_PX = 70, 30, 60
_LEAST_NOISE = np.diag([0.01, 0.01, 0.05]) ** 2  # metres, metres, log size


class HaarReader:
    def __init__(self, camera_roll: float) -> None:
        self._cascades, self._up = cascades.Cascades(), upright_axes(camera_roll)[2]

    def __call__(self, view: View, guesses: Floats) -> list[Reading]:
        centres = guesses - FACE_BELOW_M * self._up
        axes = view_axes(np.zeros(3), centres, self._up)
        side_m = _REGION_PX * _METRES_PER_PX
        regions = upright_crops(view.image, view.camera, centres, axes, side_m, _REGION_PX)
        return list(map(self._read, regions, centres, axes))

    def glance(self, view: View, guess: Floats, last: Reading) -> None:
        """The cascades have no cheaper look."""

    def _read(self, region: Image, centre: Floats, axes: Floats) -> Reading:
        windows = self._cascades.windows(region, _SMALLEST_WINDOW_PX, _LARGEST_WINDOW_PX)
        if not len(windows):
            return Reading(centre, _LEAST_NOISE, axes[2], 0.0, False, {})
        counts = np.bincount(windows[:, 3].astype(int), minlength=4)
        frontal = counts[cascades.FRONTAL] + counts[cascades.MIRRORED_FRONTAL]
        profile, mirrored = counts[cascades.PROFILE], counts[cascades.MIRRORED_PROFILE]
        offsets = (windows[:, :2] - (_REGION_PX - 1) / 2) * (_METRES_PER_PX, -_METRES_PER_PX)
        sides = windows[:, 2] * _METRES_PER_PX
        guessed_range = np.linalg.norm(centre)
        area = np.mean(sides**2) / guessed_range**2
        face = (centre + offsets.mean(axis=0) @ axes[:2]) * WINDOW_M / np.sqrt(np.mean(sides**2))

        # The profile cascade fires on noses that point left. This rough turn only places the head.
        rightward = (mirrored - profile) / len(windows)
        facing = rightward * axes[0] + np.sqrt(1 - rightward**2) * axes[2]
        head = face - FACE_AHEAD_M * rightward * axes[0] + FACE_BELOW_M * self._up

        scatter = np.cov([*offsets.T, np.log(sides)], bias=True) + _LEAST_NOISE
        to_polar = np.array([-1 / guessed_range, 1 / guessed_range, -1])
        return Reading(
            head,
            scatter * np.outer(to_polar, to_polar),
            facing,
            cascades.presence(max(frontal, profile, mirrored)),
            True,
            {"Sc": frontal, "Sr": profile, "Sl": mirrored, "d": area},
        )
