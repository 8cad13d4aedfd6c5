"""The head descriptor: what one upright crop says about the head near its middle."""

import hashlib
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np

from headwise.arrays import Floats, Image
from headwise.compiled import compiled
from headwise.vision.network import WEIGHTS, Network
from headwise.vision.odds import expit

CROP_PX = 48
CROP_M, CLOSE_UP_M = 0.36, 0.27
DESCRIPTOR_SIZE = 32
OFFSET_UNIT_M = 0.05
LOG_SIZE_UNIT = 0.2

# Columns of the network's output.
PRESENCE, OFFSET, LOG_SIZE, FACING, LOG_SPREAD = 0, slice(1, 3), 3, slice(4, 7), 7
CROWN, DESCRIPTOR = slice(8, 10), slice(10, None)
IS_PHOTO = DESCRIPTOR.start  # the close-up network's last: the log odds that a face is real


@dataclass(frozen=True, eq=False)
class Descriptions:
    """One row per crop, in the crop's axes: right, up, and towards the camera."""

    outputs: Floats

    @property
    def presence(self) -> Floats:
        """The chance that a head of about the expected size is within 10 cm of the middle."""
        return expit(self.outputs[:, PRESENCE])

    @property
    def offset(self) -> Floats:
        """The head's centre from the crop's, in metres right and up."""
        return self.outputs[:, OFFSET] * OFFSET_UNIT_M

    @property
    def size(self) -> Floats:
        """Apparent size over that of an average head at the crop's distance."""
        return np.exp(self.outputs[:, LOG_SIZE] * LOG_SIZE_UNIT)

    @property
    def facing(self) -> Floats:
        """Unit vectors out of the face."""
        vectors = self.outputs[:, FACING]
        return vectors / (np.linalg.norm(vectors, axis=1, keepdims=True) + 1e-6)

    @property
    def spread(self) -> Floats:
        """The expected angle between `facing` and the truth, in radians."""
        return np.exp(self.outputs[:, LOG_SPREAD])

    @property
    def crown(self) -> Floats:
        """The rightward and upward parts of the unit vector out of the top of the head."""
        return self.outputs[:, CROWN]

    @property
    def descriptor(self) -> Floats:
        """The last hidden layer, for estimators to learn from."""
        return self.outputs[:, DESCRIPTOR]


@cache
def describer_fingerprint() -> str:
    """Tells sets of weights apart, as a model learnt on one set's descriptors suits no other."""
    return hashlib.sha256((WEIGHTS / "describer.onnx").read_bytes()).hexdigest()[:12]


class Describer:
    """Describes crops of `CROP_M` metres and `CROP_PX` pixels a side.

    The network named `close_up` takes crops of `CLOSE_UP_M` around faces, and gives no descriptor.
    """

    def __init__(self, weights: Path = WEIGHTS, name: str = "describer") -> None:
        self._network = Network(weights / f"{name}.onnx")

    def __call__(self, crops: Image) -> Descriptions:
        if not len(crops):
            return Descriptions(np.empty((0, DESCRIPTOR.start + DESCRIPTOR_SIZE), np.float32))
        return Descriptions(self._network(standardised(crops)))


@compiled
def standardised(crops: Image) -> Floats:
    """The network's input: channels first, with each crop's brightness and contrast removed."""
    count, side = crops.shape[:2]
    batch = np.empty((count, 3, side, side), np.float32)
    for n in range(count):
        values = crops[n].reshape(-1)
        total = squares = 0
        for value in values:
            total += value
            squares += np.int64(value) * value
        mean = np.float32(total / len(values))
        gain = np.float32(1 / np.sqrt(abs(squares / len(values) - mean * mean) + 36))
        for c in range(3):
            plane = batch[n, c].reshape(-1)
            for i in range(side * side):
                plane[i] = (values[3 * i + c] - mean) * gain
    return batch
