"""Somebody who stays in one spot, and turns, looks about and gestures there."""

import numpy as np
from numpy.random import Generator
from scipy.interpolate import PchipInterpolator

from headwise.arrays import Floats
from headwise.simulation.person import Person
from headwise.simulation.skeleton import Posture

_BODY_TURN, _NECK_TURN = np.radians(50), np.radians(30)
_SHUFFLE_M = 0.1


class Stander:
    """The posture is a smooth function of time, so cameras with any clocks can film it."""

    def __init__(
        self, rng: Generator, person: Person, spot: Floats, pan: float, seconds: float
    ) -> None:
        self.person, self._spot, self._pan = person, spot, pan
        self._phases = rng.uniform(0, 2 * np.pi, 5)

        def wander(
            pause_s: float, low: Floats, high: Floats, swing: bool = False
        ) -> PchipInterpolator:
            times = np.cumsum(rng.uniform(0.7, 1.3, int(seconds / pause_s / 0.7) + 6)) * pause_s
            values = rng.uniform(low, high, (len(times), len(low)))
            if swing:  # from side to side, so that a short scene shows both
                values *= rng.choice([-1, 1]) * (-1.0) ** np.arange(len(times))[:, None]
            return PchipInterpolator(times - 2 * pause_s, values)

        self._turn = wander(3.5, np.array([0.4 * _BODY_TURN]), np.array([_BODY_TURN]), swing=True)
        self._shuffle = wander(3.0, np.full(2, -_SHUFFLE_M), np.full(2, _SHUFFLE_M))
        glance = np.array([_NECK_TURN, 0.22, 0.1])
        self._glance = wander(1.2, -glance, glance)
        self._arms = wander(1.8, np.full(2, -1.0), np.ones(2))

    def posture(self, time: float) -> Posture:
        body_pan = self._pan + float(self._turn(time)[0])
        twist, tilt, roll = self._glance(time).tolist()
        left, right = np.maximum(self._arms(time), 0).tolist()
        x, y = (self._spot + self._shuffle(time)).tolist()
        sway = np.sin(self._phases + time * np.array([0.7, 0.9, 3.1, 2.6, 1.9])).tolist()
        return Posture(
            floor_position=(x, y),
            body_pan=body_pan,
            head_pan=body_pan + twist,
            head_tilt=tilt,
            head_roll=roll,
            lean_forward=0.03 + 0.025 * sway[0],
            lean_right=0.03 * sway[1],
            arm_swing=(0.6 * left, 0.6 * right),
            arm_spread=(0.1 + 0.5 * left, 0.1 + 0.5 * right),
            elbow=(0.25 + left * (1.5 + 0.3 * sway[2]), 0.25 + right * (1.5 + 0.3 * sway[3])),
        )

    def head(self, time: float) -> tuple[Floats, float, float]:
        """Its centre, pan and tilt."""
        posture, skeleton = self.posture(time), self.person.skeleton
        return skeleton.head_centre(skeleton.pose(posture)), posture.head_pan, posture.head_tilt
