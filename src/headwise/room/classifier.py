"""The stage that turns each head's features into its pan and tilt."""

import cmath
import math
from dataclasses import dataclass

import numpy as np

from headwise.errors import InputError
from headwise.geometry.angles import CLASS_CENTRES, pan_class, wrap
from headwise.records import NANOSECONDS, Table
from headwise.room.pan_model import PanModel
from headwise.room.settings import PanSettings
from headwise.room.tables import HEAD_STATE

_SPREADS_IN_INTERVAL = 1.645  # standard deviations in half a 90% interval
_WIDEST_INTERVAL = 0.9 * math.pi
_HALF_CLASS = CLASS_CENTRES[1] / 2


@dataclass
class Heading:
    """A Kalman filter on the circle: `belief` points along pan, and its length is the precision."""

    belief: complex = 0j
    tilt: float = 0.0
    interval: float = _WIDEST_INTERVAL

    def drift(self, variance: float) -> None:
        self.belief /= 1 + abs(self.belief) * variance
        widened = math.hypot(self.interval, _SPREADS_IN_INTERVAL * math.sqrt(variance))
        self.interval = min(widened, _WIDEST_INTERVAL)

    def observe(self, pan: float, tilt: float, interval: float) -> None:
        precision = (_SPREADS_IN_INTERVAL / interval) ** 2
        gain = precision / (precision + abs(self.belief))
        self.tilt += gain * (tilt - self.tilt)
        self.belief += cmath.rect(precision, pan)
        # One head's errors repeat from frame to frame, so more frames do not narrow the interval.
        self.interval = min(interval, self.interval + gain * (interval - self.interval))


class PanClassifier:
    """`head_features` in, `head_states` out. A head that no view shows keeps its direction."""

    def __init__(self, model: PanModel, settings: PanSettings | None = None) -> None:
        self._model = model
        self._variance_per_s = math.radians((settings or PanSettings()).agility) ** 2
        self._headings: dict[int, Heading] = {}
        self._stamp_ns = 0

    def step(self, features: Table) -> Table:
        rows, names = features.rows, self._model.camera_names
        if rows["visibility"].shape[1:] != (len(names),):
            raise InputError(
                f"the features are not from the model's {len(names)} cameras "
                f"({', '.join(names)}); give every node the same rig"
            )
        dt, self._stamp_ns = (
            abs(features.stamp_ns - self._stamp_ns) / NANOSECONDS,
            features.stamp_ns,
        )
        pans, doubts, tilts = self._model.estimate(rows)
        intervals = self._model.interval(doubts)
        states = np.zeros(len(rows), HEAD_STATE)
        for name in ("id", "x", "y", "z"):
            states[name] = rows[name]
        states["views"] = np.count_nonzero(rows["visibility"], axis=1)
        self._headings = {id: self._headings.get(id) or Heading() for id in rows["id"].tolist()}
        headings = [self._headings[id] for id in rows["id"].tolist()]
        readings = zip(pans.tolist(), tilts.tolist(), intervals.tolist(), strict=True)
        for heading, views, reading in zip(headings, states["views"], readings, strict=True):
            heading.drift(self._variance_per_s * dt)
            if views:
                heading.observe(*reading)
        states["pan"] = wrap([cmath.phase(heading.belief) for heading in headings])
        states["tilt"] = [heading.tilt for heading in headings]
        states["pan_interval"] = [heading.interval for heading in headings]
        states["pan_class"] = pan_class(states["pan"])
        states["confidence"] = 1 - 0.1 ** (_HALF_CLASS / states["pan_interval"])  # Laplace errors
        return Table(features.stamp_ns, states)
