"""Kalman tracks of faces, and their association with readings by Mahalanobis distance.

A track's state is its head's bearing, elevation and log range from the camera, and their rates.
In these terms, a turn of the camera moves all heads by about the same amount.
"""

import numpy as np
from filterpy.kalman import KalmanFilter
from scipy.optimize import linear_sum_assignment

from headwise.arrays import Floats
from headwise.face.readings import Reading
from headwise.face.tables import upright_axes
from headwise.geometry.angles import direction, pan_and_tilt

_GATE = 16.3  # χ² with three degrees of freedom, at 99.9%
_WIDEST_JOLT = 0.7  # radians
# Standard deviations gained in a second.
_HEAD_DRIFT_M, _CAMERA_DRIFT, _LOG_RANGE_DRIFT = 0.15, 0.05, 0.15
_RATE_DRIFT = np.array([0.7, 0.5, 0.4])
_RATE_LIFETIME_S = 0.5  # so that a lost track comes to rest


class Track:
    def __init__(self, track_id: int, reading: Reading, time: float, camera_roll: float) -> None:
        self.id, self.born_at, self.seen_at, self.sure_at = track_id, time, time, time
        self.sure_for = 0.0  # seconds in all
        self._axes = upright_axes(camera_roll)
        self._filter = KalmanFilter(dim_x=6, dim_z=3)
        self._filter.H = np.eye(3, 6)
        self._start_at(reading)

    @property
    def head(self) -> Floats:
        """In the optical frame."""
        bearing, elevation, log_range = self._filter.x[:3]
        return np.exp(log_range) * direction(bearing, elevation) @ self._axes

    def predict(self, dt: float) -> None:
        kept = np.exp(-dt / _RATE_LIFETIME_S)
        motion = np.diag([1.0, 1.0, 1.0, kept, kept, kept])
        motion[:3, 3:] = np.eye(3) * _RATE_LIFETIME_S * (1 - kept)
        angle_drift = np.hypot(_HEAD_DRIFT_M / np.exp(self._filter.x[2]), _CAMERA_DRIFT)
        drift = np.array([angle_drift, angle_drift, _LOG_RANGE_DRIFT, *_RATE_DRIFT])
        self._filter.predict(F=motion, Q=np.diag(drift**2 * dt))

    def innovation(self, reading: Reading) -> tuple[Floats, Floats]:
        """The reading less the prediction, and the covariance of that."""
        return self._polar(reading) - self._filter.x[:3], self._filter.P[:3, :3] + reading.noise

    def update(self, reading: Reading, is_jolted: bool) -> None:
        if is_jolted:  # a jump says nothing of the speed that follows it
            self._start_at(reading)
        else:
            self._filter.update(self._polar(reading), R=reading.noise)

    def _start_at(self, reading: Reading) -> None:
        self._filter.x = np.concatenate([self._polar(reading), np.zeros(3)])
        self._filter.P = np.diag([0.0, 0.0, 0.0, *_RATE_DRIFT**2 * _RATE_LIFETIME_S])
        self._filter.P[:3, :3] = reading.noise

    def _polar(self, reading: Reading) -> Floats:
        return np.array([*pan_and_tilt(self._axes @ reading.head), np.log(reading.range)])


def associate(tracks: list[Track], readings: list[Reading]) -> tuple[dict[Track, Reading], bool]:
    """Pair tracks with readings, and say whether it took a jolt of the camera to do so.

    Each pair proposes the turn of the camera that would explain it. One is believed only if it
    pairs more tracks than no turn does.
    """
    if not tracks or not readings:
        return {}, False
    innovations = [[track.innovation(reading) for reading in readings] for track in tracks]
    gaps = np.array([[gap for gap, _ in row] for row in innovations])
    precisions = np.linalg.inv([[covariance for _, covariance in row] for row in innovations])
    best = steady = _pairs(gaps, precisions)
    # A jolt would have moved the unpaired tracks too, so their pairs are enough to try.
    unpaired = [row for row in range(len(tracks)) if row not in steady]
    jolts = gaps[unpaired].reshape(-1, 3) * (1, 1, 0)
    sizes = np.linalg.norm(jolts, axis=1)
    for index in np.argsort(sizes, kind="stable"):
        if len(best) == min(gaps.shape[:2]) or sizes[index] > _WIDEST_JOLT:
            break
        best = max(best, _pairs(gaps - jolts[index], precisions), key=len)
    return {tracks[row]: readings[column] for row, column in best.items()}, best is not steady


def _pairs(gaps: Floats, precisions: Floats) -> dict[int, int]:
    distances = np.einsum("tri,trij,trj->tr", gaps, precisions, gaps)
    # Without this term, a track that was lost long ago would be the nearest to every reading.
    vagueness = -np.log(np.linalg.det(precisions))
    costs = np.where(distances < _GATE, distances + vagueness, 1e6)
    pairs = zip(*linear_sum_assignment(costs), strict=True)
    return {int(row): int(column) for row, column in pairs if distances[row, column] < _GATE}
