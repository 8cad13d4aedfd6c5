"""The packaged networks, run through OpenCV's dnn module."""

import os
from pathlib import Path

import cv2

from headwise.arrays import Floats

WEIGHTS = Path(os.environ.get("HEADWISE_WEIGHTS", Path(__file__).parents[1] / "weights"))
HEAD_WIDTH_M = 0.155
"""The width of an average head, which turns apparent size into distance."""


class Network:
    """One ONNX network. It is not safe to share between threads."""

    def __init__(self, path: Path) -> None:
        self._net = cv2.dnn.readNetFromONNX(str(path))

    def __call__(self, batch: Floats) -> Floats:
        self._net.setInput(batch)
        return self._net.forward()
