"""Kalman tracks of faces, and their association with readings by Mahalanobis distance.

A track's state is its head's bearing, elevation and log range from the camera, and their rates.
In these terms, a turn of the camera moves all heads by about the same amount.
"""

import math

import numpy as np

from headwise.arrays import Floats
from headwise.compiled import compiled
from headwise.face.assignment import cheapest_pairs
from headwise.face.readings import Reading

_GATE = 16.3  # χ² with three degrees of freedom, at 99.9%
_UNPAIRED = 1e6  # the cost of a pair beyond the gate
_WIDEST_JOLT = 0.7  # radians
# Standard deviations gained in a second.
_HEAD_DRIFT_M, _CAMERA_DRIFT, _LOG_RANGE_DRIFT = 0.15, 0.05, 0.15
_RATE_DRIFT = np.array([0.7, 0.5, 0.4])
_RATE_LIFETIME_S = 0.5  # so that a lost track comes to rest


class Track:
    """`axes` are the upright picture's, from `upright_axes`."""

    def __init__(self, track_id: int, reading: Reading, time: float, axes: Floats) -> None:
        self.id, self.born_at, self.seen_at, self.sure_at = track_id, time, time, time
        self.sure_for = 0.0  # seconds in all
        self.read_in_full, self.read_at = reading, time
        self.axes = axes
        self._start_at(reading)

    @property
    def head(self) -> Floats:
        """In the optical frame."""
        bearing, elevation, log_range = self.state[:3].tolist()
        level, up = (math.exp(log_range) * part(elevation) for part in (math.cos, math.sin))
        return np.dot((level * math.cos(bearing), level * math.sin(bearing), up), self.axes)

    def predict(self, dt: float) -> None:
        _predict(self.state, self.covariance, float(dt))

    def update(self, reading: Reading, is_jolted: bool) -> None:
        if is_jolted:  # a jump says nothing of the speed that follows it
            self._start_at(reading)
        else:
            _update(self.state, self.covariance, _polar(self.axes, reading), reading.noise)

    def _start_at(self, reading: Reading) -> None:
        self.state = np.concatenate([_polar(self.axes, reading), np.zeros(3)])
        self.covariance = np.diag([0.0, 0.0, 0.0, *_RATE_DRIFT**2 * _RATE_LIFETIME_S])
        self.covariance[:3, :3] = reading.noise


def associate(tracks: list[Track], readings: list[Reading]) -> tuple[dict[Track, Reading], bool]:
    """Pair tracks with readings, and say whether it took a jolt of the camera to do so.

    Each pair proposes the turn of the camera that would explain it. One is believed only if it
    pairs more tracks than no turn does.
    """
    if not tracks or not readings:
        return {}, False
    measured = np.array([_polar(tracks[0].axes, reading) for reading in readings])
    gaps = measured - np.array([track.state[:3] for track in tracks])[:, None]
    doubts = np.array([[t.covariance[:3, :3] + r.noise for r in readings] for t in tracks])
    best = steady = _pairs(gaps, doubts)
    if len(steady) < min(len(tracks), len(readings)):
        # A jolt would have moved the unpaired tracks too, so their pairs are enough to try.
        unpaired = [row for row in range(len(tracks)) if row not in steady]
        jolts = gaps[unpaired].reshape(-1, 3) * (1, 1, 0)
        sizes = np.linalg.norm(jolts, axis=1)
        for index in np.argsort(sizes, kind="stable"):
            if len(best) == min(gaps.shape[:2]) or sizes[index] > _WIDEST_JOLT:
                break
            best = max(best, _pairs(gaps - jolts[index], doubts), key=len)
    return {tracks[row]: readings[column] for row, column in best.items()}, best is not steady


def warm_up() -> None:
    """Load the compiled filter."""
    reading = Reading(np.ones(3), np.eye(3), np.ones(3), 1.0, True, {})
    track = Track(1, reading, 0.0, np.eye(3))
    track.predict(1.0)
    associate([track], [reading])
    track.update(reading, is_jolted=False)


def _polar(axes: Floats, reading: Reading) -> Floats:
    ahead, left, up = axes.dot(reading.head).tolist()
    elevation = math.atan2(up, math.hypot(ahead, left))
    return np.array([math.atan2(left, ahead), elevation, math.log(reading.range)])


def _pairs(gaps: Floats, covariances: Floats) -> dict[int, int]:
    costs = _costs(gaps, covariances)
    return {row: column for row, column in cheapest_pairs(costs) if costs[row, column] < _UNPAIRED}


@compiled
def _costs(gaps: Floats, covariances: Floats) -> Floats:
    costs = np.empty(gaps.shape[:2])
    for track in range(gaps.shape[0]):
        for reading in range(gaps.shape[1]):
            gap, distance = gaps[track, reading], 0.0
            precision, determinant = _inverse(covariances[track, reading])
            for i in range(3):
                for j in range(3):
                    distance += gap[i] * precision[i, j] * gap[j]
            # Without the last term, a long lost track would be the nearest to every reading.
            is_near = distance < _GATE and determinant > 0
            costs[track, reading] = distance + math.log(determinant) if is_near else _UNPAIRED
    return costs


@compiled
def _predict(state: Floats, covariance: Floats, dt: float) -> None:
    """x ← F x and P ← F P Fᵀ + Q, where F = [[I, reach · I], [0, kept · I]]."""
    kept = math.exp(-dt / _RATE_LIFETIME_S)
    reach = _RATE_LIFETIME_S * (1 - kept)
    angle_drift = math.hypot(_HEAD_DRIFT_M / math.exp(state[2]), _CAMERA_DRIFT)
    for i in range(3):
        state[i] += reach * state[i + 3]
        state[i + 3] *= kept
        for j in range(6):
            covariance[i, j] += reach * covariance[i + 3, j]
            covariance[i + 3, j] *= kept
    for i in range(3):
        for j in range(6):
            covariance[j, i] += reach * covariance[j, i + 3]
            covariance[j, i + 3] *= kept
        covariance[i, i] += (angle_drift if i < 2 else _LOG_RANGE_DRIFT) ** 2 * dt
        covariance[i + 3, i + 3] += _RATE_DRIFT[i] ** 2 * dt


@compiled
def _update(state: Floats, covariance: Floats, measured: Floats, noise: Floats) -> None:
    """x ← x + K (z − H x) and P ← P − K H P, where H = [I, 0] and K = P Hᵀ (H P Hᵀ + R)⁻¹."""
    before, prior, doubt = state.copy(), covariance.copy(), noise.copy()
    for i in range(3):
        for j in range(3):
            doubt[i, j] += prior[i, j]
    precision, _ = _inverse(doubt)
    for row in range(6):
        for i in range(3):
            gain = 0.0
            for j in range(3):
                gain += prior[row, j] * precision[j, i]
            state[row] += gain * (measured[i] - before[i])
            for column in range(row + 1):  # mirrored, so that rounding cannot make P lopsided
                covariance[row, column] -= gain * prior[i, column]
                covariance[column, row] = covariance[row, column]


@compiled
def _inverse(matrix: Floats) -> tuple[Floats, float]:
    """Of a 3 × 3 matrix, and its determinant."""
    inverse, determinant = np.empty((3, 3)), 0.0
    for i in range(3):
        for j in range(3):
            a, b, c, d = (i + 1) % 3, (i + 2) % 3, (j + 1) % 3, (j + 2) % 3
            inverse[j, i] = matrix[a, c] * matrix[b, d] - matrix[a, d] * matrix[b, c]
        determinant += matrix[i, 0] * inverse[0, i]
    for i in range(3):
        for j in range(3):
            inverse[i, j] /= determinant
    return inverse, determinant
