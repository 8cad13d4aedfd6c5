"""Chances and their log odds. scipy has both functions, but costs a node 10 MB."""

import math

import numpy as np

from headwise.arrays import Floats


def expit(log_odds: Floats | float) -> Floats:
    return np.exp(-np.logaddexp(0, -log_odds))


def logit(chance: float) -> float:
    if not 0 < chance < 1:
        return math.copysign(math.inf, chance - 0.5)
    return math.log(chance / (1 - chance))
