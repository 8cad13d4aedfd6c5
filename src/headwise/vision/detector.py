"""The head detector: where heads of a narrow range of sizes may be, seen from any side."""

from pathlib import Path

import cv2
import numpy as np

from headwise.arrays import Floats, Image
from headwise.vision.network import WEIGHTS, Network
from headwise.vision.odds import expit, logit

STRIDE_PX = 8
SMALLEST_PX, LARGEST_PX = 8.0, 20.0
TYPICAL_PX = 13.0


def detector_input(images: Image) -> Floats:
    """The network's input for a stack of pictures: channels first, from 0 to 255."""
    return images.transpose(0, 3, 1, 2).astype(np.float32, order="C")


class Detector:
    """Finds roughly upright heads `SMALLEST_PX` to `LARGEST_PX` wide."""

    def __init__(self, weights: Path = WEIGHTS) -> None:
        self._network = Network(weights / "detector.onnx")

    def __call__(self, image: Image, min_score: float) -> Floats:
        """Rows of column, row, width in pixels, and score."""
        heat, right, down, log_width = self._network(detector_input(image[None]))[0]
        peaks = heat >= np.maximum(cv2.dilate(heat, np.ones((3, 3), np.uint8)), logit(min_score))
        rows, columns = np.nonzero(peaks)
        return np.column_stack(
            [
                (columns + right[peaks]) * STRIDE_PX,
                (rows + down[peaks]) * STRIDE_PX,
                np.exp(log_width[peaks]) * TYPICAL_PX,
                expit(heat[peaks]),
            ]
        )
