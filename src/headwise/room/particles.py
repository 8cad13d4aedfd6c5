"""Particle filters over head position and velocity. Everybody's are moved at once, for speed."""

from collections.abc import Sequence

import numpy as np
from numpy.random import Generator

from headwise.arrays import Floats

# Random change within a second, along x, y and z.
_VELOCITY_NOISE = np.array([1.0, 1.0, 0.45])
_POSITION_NOISE = 0.025
_SPEED_MEMORY_S = np.array([1.2, 1.2, 0.4])
_FIRST_SPEED = np.array([0.6, 0.6, 0.2])


class Particles:
    """One person's. `states` are equally weighted rows of x, y, z and their velocities."""

    def __init__(self, rng: Generator, count: int, position: Floats, covariance: Floats) -> None:
        self.rng = rng
        noise = _noise(rng, (count, 6))
        spots = position + noise[:, :3] @ np.linalg.cholesky(covariance).T
        self._settle(np.hstack([spots, _FIRST_SPEED * noise[:, 3:]]))

    @property
    def spread_m(self) -> float:
        """The root of the position covariance's trace."""
        offsets = self.states[:, :3] - self.mean[:3]
        return float(np.vdot(offsets, offsets) / len(offsets)) ** 0.5

    def weigh(self, log_likelihoods: Floats) -> None:
        """Resample systematically. filterpy's version draws from the unseeded global generator."""
        bounds = np.exp(log_likelihoods - log_likelihoods.max()).cumsum()
        picks = (np.arange(len(bounds)) + self.rng.random()) * (bounds[-1] / len(bounds))
        self._settle(self.states[bounds.searchsorted(picks)])

    def _settle(self, states: Floats) -> None:
        self.states, self.mean = states, _mean(states)[0]


def predict(clouds: Sequence[Particles], dt: float) -> None:
    if not clouds:
        return
    kept = np.exp(-dt / _SPEED_MEMORY_S)
    jolt = _VELOCITY_NOISE * np.sqrt(_SPEED_MEMORY_S * (1 - kept**2) / 2)
    motion, shaking = np.eye(6), _POSITION_NOISE * dt**0.5 * np.eye(6)
    motion[3:] = np.hstack([np.diag(dt / 2 * (1 + kept)), np.diag(kept)])
    shaking[3:] = np.hstack([np.diag(dt / 2 * jolt), np.diag(jolt)])
    states = np.array([cloud.states for cloud in clouds])
    _settle_all(clouds, states @ motion + _noise(clouds[0].rng, states.shape) @ shaking)


def observe(clouds: Sequence[Particles], positions: Floats, informations: Floats) -> None:
    """Give each cloud a Gaussian measurement of position, with its inverse covariance.

    A head's fit is far sharper than the cloud, so weighing by it would leave one particle.
    Each particle is moved instead, as in an ensemble Kalman filter.
    """
    if not clouds:
        return
    states, errors = np.array([cloud.states for cloud in clouds]), np.linalg.inv(informations)
    centred = states - _mean(states)
    covariances = centred[..., :3].swapaxes(1, 2) @ centred / states.shape[1]
    gains = np.linalg.solve(covariances[..., :3] + errors, covariances)
    noise = _noise(clouds[0].rng, (*states.shape[:2], 3))
    measured = positions[:, None] + noise @ np.linalg.cholesky(errors).swapaxes(1, 2)
    _settle_all(clouds, states + (measured - states[..., :3]) @ gains)


def _settle_all(clouds: Sequence[Particles], states: Floats) -> None:
    for cloud, own, mean in zip(clouds, states, _mean(states)[:, 0], strict=True):
        cloud.states, cloud.mean = own, mean


def _mean(states: Floats) -> Floats:
    """Over particles, keeping that axis. A product is several times quicker than `mean`."""
    count = states.shape[-2]
    return np.full((1, count), 1 / count) @ states


def _noise(rng: Generator, shape: tuple[int, ...]) -> Floats:
    """Centred, so that sampling does not jitter the mean."""
    noise = rng.standard_normal(shape)
    return noise - _mean(noise)
