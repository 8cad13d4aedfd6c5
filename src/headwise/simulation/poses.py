"""Postures drawn at random, for training pictures that need no story."""

import numpy as np
from numpy.random import Generator

from headwise.simulation.skeleton import Pair, Posture


def random_posture(rng: Generator, head_pan: float) -> Posture:
    """Standing, striding, sitting or gesturing at the origin, with the head at `head_pan`."""

    def pair(values: np.ndarray) -> Pair:
        return float(values[0]), float(values[1])

    liveliness = 2.5 if rng.random() < 0.25 else 1.0
    is_raised = rng.random(2) < 0.16
    is_sitting, stride = rng.random() < 0.15, rng.normal(0, 0.25)
    lean_right = rng.normal(0, 0.08 * liveliness**1.4)
    return Posture(
        body_pan=head_pan + float(np.clip(rng.normal(0, 0.6), -1.35, 1.35)),
        head_pan=head_pan,
        head_tilt=float(
            np.clip(rng.normal(-0.08 * liveliness, 0.22 * liveliness**0.8), -1.05, 0.9)
        ),
        head_roll=rng.normal(0.5 * lean_right, 0.08 * liveliness),
        lean_forward=rng.normal(0.05 * liveliness, 0.1 * liveliness),
        lean_right=lean_right,
        arm_swing=pair(np.where(is_raised, rng.uniform(0, 1.6, 2), rng.normal(0, 0.3, 2))),
        arm_spread=pair(np.where(is_raised, rng.uniform(0, 2, 2), rng.uniform(0.05, 0.3, 2))),
        elbow=pair(rng.uniform(0, 2.4, 2) * np.where(is_raised, 1, rng.random(2))),
        hip=(1.5, 1.5) if is_sitting else (stride, -stride),
        knee=(1.5, 1.5) if is_sitting else pair(rng.uniform(0, 0.5, 2)),
    )
