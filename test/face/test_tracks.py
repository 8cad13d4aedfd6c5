import numpy as np
import pytest
from filterpy.kalman import KalmanFilter
from scipy.optimize import linear_sum_assignment

from headwise.face.assignment import cheapest_pairs
from headwise.face.readings import Reading
from headwise.face.tables import upright_axes
from headwise.face.tracks import Track


def reading(polar, noise):
    bearing, elevation, log_range = polar
    level = np.cos(elevation)
    ray = np.array([-level * np.sin(bearing), -np.sin(elevation), level * np.cos(bearing)])
    return Reading(np.exp(log_range) * ray, noise, -ray, 1.0, True, {})


def test_a_track_filters_as_filterpy_does():
    rng, polar = np.random.default_rng(0), np.array([0.2, -0.1, 0.7])
    track = Track(1, reading(polar, 1e-4 * np.eye(3)), 0.0, upright_axes(0.0))
    oracle = KalmanFilter(6, 3)
    oracle.x, oracle.P, oracle.H = (
        np.append(polar, [0, 0, 0]),
        track.covariance.copy(),
        np.eye(3, 6),
    )
    for dt in rng.uniform(0, 0.3, 200):
        kept, angle = np.exp(-dt / 0.5), np.hypot(0.15 / np.exp(oracle.x[2]), 0.05)
        motion = np.kron([[1, 0.5 * (1 - kept)], [0, kept]], np.eye(3))
        oracle.predict(F=motion, Q=dt * np.diag([angle, angle, 0.15, 0.7, 0.5, 0.4]) ** 2)
        track.predict(dt)
        root, measured = rng.normal(0, 0.02, (3, 4)), polar + rng.normal(0, 0.05, 3)
        oracle.update(measured, R=root @ root.T)
        track.update(reading(measured, root @ root.T), is_jolted=False)
        assert track.state == pytest.approx(oracle.x, abs=1e-9)
        assert track.covariance == pytest.approx(oracle.P, abs=1e-9)
    assert track.head == pytest.approx(reading(oracle.x[:3], None).head)


def test_pairings_are_as_cheap_as_scipys():
    rng = np.random.default_rng(0)
    for _ in range(300):
        costs = rng.normal(0, 5, rng.integers(1, 9, 2)).round(rng.integers(3))
        costs[rng.random(costs.shape) < rng.random()] = 1e6
        rows, columns = zip(*cheapest_pairs(costs), strict=True)
        assert len(set(rows)) == len(set(columns)) == min(costs.shape)
        least = costs[linear_sum_assignment(costs)].sum()
        assert costs[rows, columns].sum() == pytest.approx(least, abs=1e-6)
