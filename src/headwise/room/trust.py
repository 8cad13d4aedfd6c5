"""Which cameras to believe, from how often each shows the heads that the others show."""

import math
from collections.abc import Iterable, Sequence

import numpy as np

from headwise.arrays import Ints

_MEMORY_S = 0.4
_POOR, _GOOD = 0.1, 0.3  # shares of the others' heads; pillars and furniture hide many
_TELLING_STRAYS = 2
_WITNESSES = 2


class CameraTrust:
    """A camera that shows none of the others' heads may only have something in its way.

    It is distrusted once it also shows *strays*: clear heads, in new places, that no other camera
    bears out. It is trusted again as soon as it agrees.
    """

    def __init__(self, names: Sequence[str]) -> None:
        self._names = names
        self._agreement = np.full(len(names), (_POOR + _GOOD) / 2)
        self._strays = np.zeros(len(names), int)
        self.is_trusted = np.ones(len(names), bool)

    def is_vouched_for(self, camera: int) -> bool:
        """Whether it has agreed well enough to start a track by itself."""
        return bool(self._agreement[camera] >= _GOOD)

    def note_strays(self, cameras: Iterable[int]) -> None:
        for camera in cameras:
            self._strays[camera] += 1

    def update(self, chances: Ints, hits: Ints, dt: float) -> None:
        """For each camera, how many of the others' heads it was free to see, and did see."""
        rates = -math.expm1(-dt / _MEMORY_S) * (chances > 0)
        self._agreement += rates * (hits / np.maximum(chances, 1) - self._agreement)
        is_good = self._agreement >= _GOOD
        self._strays[is_good] = 0
        self.is_trusted |= is_good
        if np.count_nonzero(is_good) >= _WITNESSES:
            self.is_trusted &= (self._agreement > _POOR) | (self._strays < _TELLING_STRAYS)

    @property
    def distrusted(self) -> dict[str, str]:
        """The cameras that are left out, each with the reason."""
        return {
            self._names[camera]: "it shows heads where the other cameras show none, so it is not "
            "used until it agrees; run `headwise check` to learn why"
            for camera in np.flatnonzero(~self.is_trusted).tolist()
        }
