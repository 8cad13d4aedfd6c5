"""A camera's correction of tone, colour and sharpness, applied to the descriptor's crops."""

from dataclasses import dataclass, field
from functools import cached_property

import cv2
import numpy as np

from headwise.arrays import Floats, Image

KNOBS = 15
# Which knobs do what. All are 0 for no change, and 0.1 is a slight one.
_MIXING, _CAST, _LOG_GAMMA, _SHARPENING = slice(0, 9), slice(9, 12), 12, slice(13, 15)
_GAMMA_GAIN, _SHARPENING_GAIN = 2.0, 4.0
_TOE, _PIVOT = 5.0, 100.0  # grey levels: added to keep black's slope finite; left as it is
_FINE, _COARSE = (5, 5), (11, 11)  # Gaussians with deviations of 1 and 2 px


@dataclass(frozen=True, eq=False)
class Retouch:
    """Makes an unusual camera's crops look more like those that the descriptor was trained on."""

    knobs: Floats = field(default_factory=lambda: np.zeros(KNOBS))

    def __post_init__(self) -> None:
        if self.knobs.shape != (KNOBS,) or not np.isfinite(self.knobs).all():
            raise ValueError(f"a retouch has {KNOBS} finite numbers")

    def __call__(self, crops: Image) -> Image:
        """The descriptor ignores brightness, so each crop is shifted into range, never clipped."""
        retouched = np.empty_like(crops)
        fine, coarse = (_SHARPENING_GAIN * self.knobs[_SHARPENING]).tolist()
        colours = np.column_stack([np.eye(3) + self.knobs[_MIXING].reshape(3, 3), np.zeros(3)])
        for crop, result in zip(crops, retouched, strict=True):
            levels = cv2.LUT(crop, self._tones)
            colours[:, 3] = self.knobs[_CAST] * sum(cv2.mean(levels)) / 3
            levels = cv2.transform(levels, colours)
            sharp = cv2.addWeighted(
                levels, 1 + fine + coarse, cv2.GaussianBlur(levels, _FINE, 1), -fine, 0
            )
            sharp = cv2.scaleAdd(cv2.GaussianBlur(levels, _COARSE, 2), -coarse, sharp)
            darkest, brightest, _, _ = cv2.minMaxLoc(sharp.reshape(len(crop), -1))
            gain = 255 / max(brightest - darkest, 255)
            cv2.convertScaleAbs(sharp, result, gain, -gain * darkest)
        return retouched

    @cached_property
    def _tones(self) -> Floats:
        gamma = np.exp(_GAMMA_GAIN * self.knobs[_LOG_GAMMA])
        return (_PIVOT / gamma * ((np.arange(256) + _TOE) / _PIVOT) ** gamma).astype(np.float32)
