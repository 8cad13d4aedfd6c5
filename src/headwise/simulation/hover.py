"""A drone that holds its place as well as the air lets it."""

import numpy as np
from numpy.random import Generator

from headwise.arrays import Floats
from headwise.geometry.angles import orientation

_GRAVITY = 9.81
_SWAY_RATES = np.array([1.9, 3.3, 7.0])  # rad/s
# Amplitudes at those rates, of heading, nose up and roll.
_SWAY = np.radians([(2.0, 0.8, 0.3), (0.9, 0.9, 0.4), (1.2, 1.6, 0.8)])
_BOB_M = 0.03
_GUST, _GUST_EVERY_S, _GUST_LASTS_S = np.radians([9.0, 4.0, 8.0]), 2.5, 0.12


class Hover:
    """Sways about `home`, looking along `heading`. A gusty hover is also jolted."""

    def __init__(
        self, rng: Generator, home: Floats, heading: float, seconds: float, is_gusty: bool
    ) -> None:
        self.home, self.heading = home, heading
        self._rates = _SWAY_RATES * rng.uniform(0.9, 1.2, _SWAY.shape)
        self._phases = rng.uniform(0, 2 * np.pi, _SWAY.shape)
        count = int(seconds / _GUST_EVERY_S) + 1
        self._gust_times = (np.arange(count) + rng.random(count)) * _GUST_EVERY_S
        self._gusts = rng.uniform(-_GUST, _GUST, (count, 3)) * is_gusty

    def attitude(self, time: float) -> Floats:
        """Pan, tilt and roll, as `orientation` takes them."""
        since = np.maximum(time - self._gust_times, 0) / _GUST_LASTS_S
        jolt = (since * np.exp(1 - since)) @ self._gusts
        return self._sway(time).sum(axis=1) + jolt + (self.heading, 0, 0)

    def position(self, time: float) -> Floats:
        """A rotor that leans by a sine accelerates by g times it, and so swings against it."""
        _, ahead, left = _GRAVITY * np.sum(self._sway(time) / self._rates**2, axis=1)
        bob = _BOB_M * np.sin(0.6 * self._rates[0, 0] * time + self._phases[0, 1])
        return self.home + orientation(self.heading) @ (ahead, left, bob)

    def _sway(self, time: float) -> Floats:
        return _SWAY * np.sin(self._rates * time + self._phases)
