"""Reading faces with two networks: the descriptor finds the head, and a close-up follows."""

import math
from dataclasses import dataclass

import cv2
import numpy as np

from headwise.arrays import Floats
from headwise.face.readings import Reading
from headwise.face.tables import upright_axes, yaw_and_tilt
from headwise.geometry.sightlines import view_axes
from headwise.vision.crops import upright_crops
from headwise.vision.describer import (
    CLOSE_UP_M,
    CROP_M,
    CROP_PX,
    CROWN,
    FACING,
    IS_PHOTO,
    LOG_SPREAD,
    OFFSET,
    PRESENCE,
    Describer,
    Descriptions,
)
from headwise.vision.network import HEAD_WIDTH_M, PACKAGED_WEIGHTS, WEIGHTS
from headwise.vision.odds import expit
from headwise.vision.sightings import Sightings, View

WIDEST_TURN = math.radians(105)  # a full profile, and room for the error of its estimate
_LEGIBLE_SPREAD, _VAGUENESS_COST = math.radians(10), 7.0  # log odds, for each e-fold beyond it
_CLOSE_UP_SHARE = 0.6
# A real person's own offset, by the errors on people who were left out of a trial network.
_STRANGER_SPREAD = math.radians(11)
_STEADY_PRESENCE, _STEADY_TURN, _STEADY_SHIFT_M, _STEADY_LOG_SIZE = 0.99, 0.25, 0.025, 0.12
_RIGHTWARD = (OFFSET.start, FACING.start, CROWN.start)
_POSITION_NOISE_M, _LOG_RANGE_NOISE = 0.012, 0.06


@dataclass(frozen=True, eq=False)
class _Reading(Reading):
    """With what the networks said, for later glances to go on from."""

    wide: Descriptions
    close: Descriptions


class DescriptorReader:
    def __init__(self, camera_roll: float) -> None:
        # Folders that release 0.1.0 trained have no close-up, and any suits any descriptor.
        folder = WEIGHTS if (WEIGHTS / "close_up.onnx").exists() else PACKAGED_WEIGHTS
        self._describer, self._close_up = Describer(), Describer(folder, "close_up")
        self._roll, self._up = camera_roll, upright_axes(camera_roll)[2]

    def __call__(self, view: View, guesses: Floats) -> list[Reading]:
        axes, wide = self._look(self._describer, CROP_M, view, guesses)
        heads = Sightings(view.camera.position, guesses, axes, wide).heads
        axes, close = self._look(self._close_up, CLOSE_UP_M, view, heads)
        return [
            self._reading(heads[n], axes[n], *(Descriptions(d.outputs[[n]]) for d in (wide, close)))
            for n in range(len(heads))
        ]

    def glance(self, view: View, guess: Floats, last: Reading) -> Reading | None:
        """A recent reading, moved as the close-up alone says, if it has moved but little."""
        if not isinstance(last, _Reading) or last.presence < _STEADY_PRESENCE:
            return None
        axes, close = self._look(self._close_up, CLOSE_UP_M, view, guess[None])
        change = Descriptions(close.outputs - last.close.outputs)
        if (
            math.hypot(*change.offset[0]) > _STEADY_SHIFT_M
            or abs(math.log(change.size[0])) > _STEADY_LOG_SIZE
            or math.hypot(*change.outputs[0, FACING]) > _STEADY_TURN
        ):
            return None
        wide = Descriptions(last.wide.outputs.copy())
        wide.outputs[:, FACING] += change.outputs[:, FACING]
        head = (guess + change.offset[0] @ axes[0, :2]) / change.size[0]
        reading = self._reading(head, axes[0], wide, close)
        return reading if reading.presence >= _STEADY_PRESENCE else None

    def _look(
        self, network: Describer, window_m: float, view: View, heads: Floats
    ) -> tuple[Floats, Descriptions]:
        """The mean over each crop and its mirror image, which is steadier and favours no side."""
        axes = view_axes(view.camera.position, heads, self._up)
        crops = upright_crops(view.image, view.camera, heads, axes, window_m, CROP_PX)
        both = network(np.array([*crops, *(cv2.flip(crop, 1) for crop in crops)])).outputs
        plain, mirrored = both.astype(float).reshape(2, len(crops), -1)
        for column in _RIGHTWARD:
            mirrored[:, column] *= -1
        return axes, Descriptions((plain + mirrored) / 2)

    def _reading(
        self, head: Floats, axes: Floats, wide: Descriptions, close: Descriptions
    ) -> Reading:
        both = _CLOSE_UP_SHARE * close.outputs[0, :IS_PHOTO]
        both += (1 - _CLOSE_UP_SHARE) * wide.outputs[0, :IS_PHOTO]
        seen = both[FACING] / (math.hypot(*both[FACING]) + 1e-9)
        facing, distance = seen @ axes, math.hypot(*head)
        yaw, tilt = yaw_and_tilt(head, facing, self._roll)
        spread, is_real = math.exp(both[LOG_SPREAD]), expit(close.outputs[0, IS_PHOTO])
        scores = {
            "d": (HEAD_WIDTH_M / distance) ** 2,
            "network_yaw": yaw,
            "network_tilt": tilt,
            "network_spread": wide.spread[0],
            "joint_spread": math.sqrt(spread**2 + is_real * _STRANGER_SPREAD**2),
            "descriptor": wide.descriptor[0],
        }
        angle = _POSITION_NOISE_M / distance
        noise = np.diag([angle**2, angle**2, _LOG_RANGE_NOISE**2])
        shows_face = bool(seen[2] > math.cos(WIDEST_TURN))
        presence = _legible_presence(both[PRESENCE], close.spread[0])
        return _Reading(head, noise, facing, presence, shows_face, scores, wide, close)


def _legible_presence(odds: float, spread: float) -> float:
    """Clutter may pass for a head, but then the networks cannot tell which way it faces."""
    vagueness = max(math.log(spread / _LEGIBLE_SPREAD), 0)
    return float(expit(odds - _VAGUENESS_COST * vagueness))
