"""One person's particle filter over head position and velocity."""

import numpy as np
from numpy.random import Generator

from headwise.arrays import Floats

# Random change within a second, along x, y and z.
_VELOCITY_NOISE = np.array([1.0, 1.0, 0.45])
_POSITION_NOISE = 0.025
_SPEED_MEMORY_S = np.array([1.2, 1.2, 0.4])
_FIRST_SPEED = np.array([0.6, 0.6, 0.2])


class Particles:
    """`states` are equally weighted rows of x, y, z and their velocities."""

    def __init__(self, rng: Generator, count: int, position: Floats, covariance: Floats) -> None:
        self._rng = rng
        spots = position + self._noise(count) @ np.linalg.cholesky(covariance).T
        self._settle(np.hstack([spots, _FIRST_SPEED * self._noise(count)]))

    @property
    def covariance(self) -> Floats:
        centred = self.states - self.mean
        return centred.T @ centred / len(centred)

    def predict(self, dt: float) -> None:
        count = len(self.states)
        kept = np.exp(-dt / _SPEED_MEMORY_S)
        jolt = _VELOCITY_NOISE * np.sqrt(_SPEED_MEMORY_S * (1 - kept**2) / 2)
        before = self.states[:, 3:]
        after = kept * before + jolt * self._noise(count)
        moves = dt / 2 * (before + after) + _POSITION_NOISE * dt**0.5 * self._noise(count)
        self._settle(np.concatenate([self.states[:, :3] + moves, after], axis=1))

    def weigh(self, log_likelihoods: Floats) -> None:
        """Resample systematically. filterpy's version draws from the unseeded global generator."""
        bounds = np.exp(log_likelihoods - log_likelihoods.max()).cumsum()
        picks = (np.arange(len(bounds)) + self._rng.random()) * (bounds[-1] / len(bounds))
        self._settle(self.states[bounds.searchsorted(picks)])

    def observe(self, position: Floats, information: Floats) -> None:
        """Take in a Gaussian measurement of position, given its inverse covariance.

        A head's fit is far sharper than the cloud, so weighing by it would leave one particle.
        Each particle is moved instead, as in an ensemble Kalman filter.
        """
        covariance, noise = self.covariance, np.linalg.inv(information)
        gain = np.linalg.solve(covariance[:3, :3] + noise, covariance[:3])
        measured = position + self._noise(len(self.states)) @ np.linalg.cholesky(noise).T
        self._settle(self.states + (measured - self.states[:, :3]) @ gain)

    def _settle(self, states: Floats) -> None:
        self.states, self.mean = states, states.sum(axis=0) / len(states)

    def _noise(self, count: int) -> Floats:
        """Centred, so that sampling does not jitter the mean."""
        noise = self._rng.standard_normal((count, 3))
        return noise - noise.sum(axis=0) / count
