"""Reading faces with the head descriptor."""

import math

import numpy as np
from scipy.special import expit

from headwise.arrays import Bools, Floats, Image
from headwise.face.readings import Reading
from headwise.face.tables import upright_axes, yaw_and_tilt
from headwise.vision.describer import CROWN, FACING, OFFSET, PRESENCE, Describer, Descriptions
from headwise.vision.network import HEAD_WIDTH_M
from headwise.vision.sightings import View, look

WIDEST_TURN = math.radians(105)  # a full profile, and room for the error of its estimate
_LEGIBLE_SPREAD, _VAGUENESS_COST = math.radians(16), 10.0  # log odds, for each e-fold beyond it
_POSITION_NOISE_M, _LOG_RANGE_NOISE = 0.012, 0.06


def legible_presence(found: Descriptions) -> Floats:
    """Clutter may pass for a head, but then the network cannot tell which way it faces."""
    vagueness = np.maximum(np.log(found.spread.astype(float) / _LEGIBLE_SPREAD), 0)
    return expit(found.outputs[:, PRESENCE] - _VAGUENESS_COST * vagueness)


def shows_face(found: Descriptions) -> Bools:
    return found.facing[:, 2] > math.cos(WIDEST_TURN)


class _SymmetricDescriber(Describer):
    """The mean over each crop and its mirror image, which is steadier and has no favoured side."""

    def __call__(self, crops: Image) -> Descriptions:
        both = super().__call__(np.concatenate([crops, crops[:, :, ::-1]])).outputs
        plain, mirrored = np.split(both.astype(float), 2)
        mirrored[:, [OFFSET.start, FACING.start, CROWN.start]] *= -1
        return Descriptions((plain + mirrored) / 2)


class DescriptorReader:
    def __init__(self, camera_roll: float) -> None:
        self._describer, self._roll = _SymmetricDescriber(), camera_roll
        self._up = upright_axes(camera_roll)[2]

    def __call__(self, view: View, guesses: Floats) -> list[Reading]:
        seen = look(self._describer, {0: view}, np.zeros(len(guesses), int), guesses, self._up)
        found, heads, facing = seen.found, seen.heads, seen.facing
        ranges = np.linalg.norm(heads, axis=1)
        yaw, tilt = yaw_and_tilt(heads, facing, self._roll)
        scores = {
            "d": (HEAD_WIDTH_M / ranges) ** 2,
            "network_yaw": yaw,
            "network_tilt": tilt,
            "network_spread": found.spread,
            "descriptor": found.descriptor,
        }
        presence, is_face = legible_presence(found).tolist(), shows_face(found).tolist()
        return [
            Reading(
                heads[n],
                np.diag([angle, angle, _LOG_RANGE_NOISE]) ** 2,
                facing[n],
                presence[n],
                is_face[n],
                {name: values[n] for name, values in scores.items()},
            )
            for n, angle in enumerate(_POSITION_NOISE_M / ranges)
        ]
