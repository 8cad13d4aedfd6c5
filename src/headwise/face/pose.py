"""The stage that turns face scores into poses, and learns from labels while it runs."""

import math
from collections import deque
from dataclasses import dataclass

import numpy as np
from scipy.special import erf

from headwise.arrays import Floats
from headwise.face.labels import label_values
from headwise.face.model import FaceModel
from headwise.face.settings import FacePoseSettings
from headwise.face.tables import FACE_SCORE, FACE_STATE
from headwise.records import NANOSECONDS, Table, positions, set_positions

_CLOSE_ENOUGH = math.radians(15)
_LOG_DISTANCE_DRIFT = 0.15  # in a second
_JITTER_SHARE = 0.6  # of an estimate's error; the rest is the person's, and does not average out
_JUMP_DEVIATIONS = 4.0
_MAX_EARLY_LABELS = 256
_COPIED = [name for name in FACE_STATE.names or () if name in (FACE_SCORE.names or ())]


@dataclass(frozen=True, eq=False)
class _Belief:
    """One face's yaw, tilt and log distance, each a random walk."""

    mean: Floats
    variance: Floats
    age: float


class FacePose:
    """`face_scores` in, `face_states` out. Labels change the model that it was given."""

    def __init__(self, model: FaceModel, settings: FacePoseSettings | None = None) -> None:
        self.model, self._settings = model, settings or FacePoseSettings()
        self.labels_learnt = 0
        agility = math.radians(self._settings.agility)
        self._drift = np.array([agility, agility, _LOG_DISTANCE_DRIFT])
        self._beliefs: dict[int, _Belief] = {}
        self._recent: deque[Table] = deque()
        self._early_labels: deque[Table] = deque(maxlen=_MAX_EARLY_LABELS)

    def step(self, scores: Table) -> Table:
        states = self._states(scores.rows)
        self._remember(scores)
        for labels in [self._early_labels.popleft() for _ in range(len(self._early_labels))]:
            self.learn(labels)
        return Table(scores.stamp_ns, states)

    def learn(self, labels: Table) -> int:
        """Learn the `FACE_LABEL` rows whose faces were seen at their stamp; return how many.

        One bad row refuses them all. Labels that overtake their frame are learnt when it comes.
        """
        truth = label_values(labels.rows)
        if not self._recent or labels.stamp_ns > self._recent[-1].stamp_ns:
            self._early_labels.append(labels)
            return 0
        scores = min(self._recent, key=lambda table: abs(table.stamp_ns - labels.stamp_ns))
        if abs(scores.stamp_ns - labels.stamp_ns) > self._settings.label_tolerance * NANOSECONDS:
            return 0
        labelled, seen = np.nonzero(labels.rows["id"][:, None] == scores.rows["id"])
        if len(seen):
            self.model.learn(scores.rows[seen], truth[labelled])
        self.labels_learnt += len(seen)
        return len(seen)

    def _remember(self, scores: Table) -> None:
        if self._recent and scores.stamp_ns < self._recent[-1].stamp_ns:
            self._recent.clear()
            self._early_labels.clear()
        self._recent.append(scores)
        oldest_ns = scores.stamp_ns - round(self._settings.label_delay * NANOSECONDS)
        while self._recent[0].stamp_ns < oldest_ns or self._has_stopped_clock():
            self._recent.popleft()

    def _has_stopped_clock(self) -> bool:
        return len(self._recent) > 1 and self._recent[0].stamp_ns == self._recent[-1].stamp_ns

    def _states(self, scores: np.ndarray) -> np.ndarray:
        states = np.zeros(len(scores), FACE_STATE)
        if not len(scores):
            self._beliefs = {}
            return states
        estimates, spreads = self.model.predict(scores)
        beliefs = list(map(self._smoothed, scores, estimates, spreads))
        self._beliefs = dict(zip(scores["id"].tolist(), beliefs, strict=True))
        yaw, tilt, log_distance = np.transpose([belief.mean for belief in beliefs])
        distance, heads = np.exp(log_distance), positions(scores)

        for name in _COPIED:
            states[name] = scores[name]
        set_positions(states, heads * (distance / np.linalg.norm(heads, axis=1))[:, None])
        states["yaw"], states["tilt"], states["distance"] = yaw, tilt, distance
        states["yaw_spread"], states["tilt_spread"] = spreads[:, :2].T
        states["distance_spread"] = distance * spreads[:, 2]
        is_close = erf(_CLOSE_ENOUGH / (math.sqrt(2) * spreads[:, 0]))
        states["confidence"] = scores["presence"] * is_close
        return states

    def _smoothed(self, row: np.void, estimate: Floats, spread: Floats) -> _Belief:
        age, noise = float(row["age"]), (_JITTER_SHARE * spread) ** 2
        last = self._beliefs.get(int(row["id"]))
        if last is None or age <= last.age:
            return _Belief(estimate, noise, age)
        variance, surprise = last.variance + self._drift**2 * (age - last.age), estimate - last.mean
        is_jump = surprise**2 > _JUMP_DEVIATIONS**2 * (variance + noise)
        gain = np.where(is_jump, 1.0, variance / (variance + noise))
        return _Belief(last.mean + gain * surprise, gain * noise, age)
