"""Reading a region again and again, until it is centred on its face."""

import math

import numpy as np

from headwise.arrays import Floats
from headwise.face.readings import EVEN_CHANCE, Reader, Reading, covers, heads_of, within_lens
from headwise.vision.sightings import View

_MOST_LOOKS = 3
_WORTH_ANOTHER_LOOK = 0.2
_CENTRED_M, _CENTRED_LOG_SIZE = 0.03, 0.1
_NEAREST_M = 0.05


def settled_readings(reader: Reader, view: View, guesses: Floats) -> list[Reading]:
    """The heads near the guesses that are more likely there than not, and inside the image."""
    readings = []
    for looks_left in reversed(range(_MOST_LOOKS)):
        if not len(guesses) or not len(guesses := within_lens(view.camera, guesses)):
            break
        moved = []
        for guess, reading in zip(guesses, reader(view, guesses), strict=True):
            if reading.presence < _WORTH_ANOTHER_LOOK or reading.range < _NEAREST_M:
                continue
            if looks_left and not _is_centred(guess, reading):
                moved.append(reading.head)
            elif reading.presence >= EVEN_CHANCE and view.camera.sees(reading.head):
                readings.append(reading)
        guesses = np.array(moved)
    return readings


def distinct(readings: list[Reading]) -> list[Reading]:
    """The surest reading of each head."""
    if len(readings) < 2:
        return readings
    ranked = sorted(readings, key=lambda r: -r.presence)
    overlaps = covers(heads_of(ranked), heads_of(ranked))
    overlaps |= overlaps.T
    kept: list[int] = []
    for index in range(len(ranked)):
        if not overlaps[index, kept].any():
            kept.append(index)
    return [ranked[index] for index in kept]


def _is_centred(guess: Floats, reading: Reading) -> bool:
    growth = reading.range / math.hypot(*guess.tolist())
    miss = math.dist(reading.head.tolist(), (growth * guess).tolist())
    return miss < _CENTRED_M and abs(math.log(growth)) < _CENTRED_LOG_SIZE
