"""The stage that turns face scores into poses, and learns from labels while it runs."""

import math
from collections import deque
from dataclasses import dataclass

import numpy as np

from headwise.face.labels import label_values
from headwise.face.model import FaceModel
from headwise.face.settings import FacePoseSettings
from headwise.face.tables import FACE_SCORE, FACE_STATE
from headwise.records import NANOSECONDS, Table

_CLOSE_ENOUGH = math.radians(15)
_LOG_DISTANCE_DRIFT = 0.15  # in a second
_JITTER_SHARE = 0.6  # of an estimate's error; the rest is the person's, and does not average out
_JUMP_DEVIATIONS = 4.0
_MAX_EARLY_LABELS = 256
_COPIED = [name for name in FACE_STATE.names or () if name in (FACE_SCORE.names or ())]

_Gaussian = tuple[float, float]  # a mean and a variance


@dataclass(frozen=True, eq=False)
class _Belief:
    """One face's yaw, tilt and log distance, each a random walk."""

    walks: list[_Gaussian]
    age: float


class FacePose:
    """`face_scores` in, `face_states` out. Labels change the model that it was given."""

    def __init__(self, model: FaceModel, settings: FacePoseSettings | None = None) -> None:
        self.model, self._settings = model, settings or FacePoseSettings()
        self.labels_learnt = 0
        agility = math.radians(self._settings.agility)
        self._drift = (agility, agility, _LOG_DISTANCE_DRIFT)
        self._beliefs: dict[int, _Belief] = {}
        self._recent: deque[Table] = deque()
        self._early_labels: deque[Table] = deque(maxlen=_MAX_EARLY_LABELS)

    def step(self, scores: Table) -> Table:
        dt_ns = scores.stamp_ns - self._recent[-1].stamp_ns if self._recent else 0
        states = self._states(scores.rows, dt_ns / NANOSECONDS)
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
        elif self._recent and scores.stamp_ns == self._recent[-1].stamp_ns:
            self._recent.pop()  # or a clock that has stopped would fill the memory
        self._recent.append(scores)
        oldest_ns = scores.stamp_ns - round(self._settings.label_delay * NANOSECONDS)
        while self._recent[0].stamp_ns < oldest_ns:
            self._recent.popleft()

    def _states(self, scores: np.ndarray, dt: float) -> np.ndarray:
        states = np.zeros(len(scores), FACE_STATE)
        earlier, self._beliefs = self._beliefs, {}
        if not len(scores):
            return states
        estimates, spreads = (values.tolist() for values in self.model.predict(scores))
        states[_COPIED] = scores[_COPIED]
        for index, (score, estimate, spread) in enumerate(
            zip(scores, estimates, spreads, strict=True)
        ):
            face_id, age = int(score["id"]), float(score["age"])
            last = earlier.get(face_id)
            walks = [(e, (_JITTER_SHARE * s) ** 2) for e, s in zip(estimate, spread, strict=True)]
            if last and dt > 0 and age >= last.age:  # a younger face has taken over the id
                drifts = [drift**2 * dt for drift in self._drift]
                walks = list(map(_filtered, last.walks, walks, drifts))
            self._beliefs[face_id] = _Belief(walks, age)
            _fill(states[index], [mean for mean, _ in walks], spread, float(score["presence"]))
        return states


def _filtered(last: _Gaussian, seen: _Gaussian, drift: float) -> _Gaussian:
    """One step of a random walk, which starts afresh after a jump."""
    surprise, variance, noise = seen[0] - last[0], last[1] + drift, seen[1]
    if surprise**2 > _JUMP_DEVIATIONS**2 * (variance + noise):
        return seen
    gain = variance / (variance + noise)
    return last[0] + gain * surprise, gain * noise


def _fill(state: np.void, estimate: list[float], spread: list[float], presence: float) -> None:
    distance = math.exp(estimate[2])
    stretch = distance / math.hypot(state["x"], state["y"], state["z"])
    for axis in "xyz":
        state[axis] *= stretch
    state["yaw"], state["tilt"], state["distance"] = *estimate[:2], distance
    state["yaw_spread"], state["tilt_spread"] = spread[:2]
    state["distance_spread"] = distance * spread[2]
    state["confidence"] = presence * math.erf(_CLOSE_ENOUGH / (math.sqrt(2) * spread[0]))
