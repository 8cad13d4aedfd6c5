"""Where a camera lately showed something like a head that no other camera bore out."""

import math
from collections import defaultdict, deque

import numpy as np

from headwise.arrays import Floats

_SAME_RAY = math.radians(0.25)
_FRESH_S = 3.0
_MOST_PER_CAMERA = 32


class DeadEnds:
    """Spares the search from pursuing the same lamp in every sweep."""

    def __init__(self) -> None:
        self._rays: defaultdict[int, deque[tuple[Floats, float]]] = defaultdict(
            lambda: deque(maxlen=_MOST_PER_CAMERA)
        )

    def add(self, camera: int, direction: Floats, time: float) -> None:
        self._rays[camera].append((direction / np.linalg.norm(direction), time))

    def is_fresh(self, camera: int, direction: Floats, time: float) -> bool:
        """Whether it has failed twice of late. Once may be a lost frame in another camera."""
        least = math.cos(_SAME_RAY) * np.linalg.norm(direction)
        recent = (ray for ray, at in self._rays[camera] if time - at < _FRESH_S)
        return sum(ray @ direction > least for ray in recent) >= 2
