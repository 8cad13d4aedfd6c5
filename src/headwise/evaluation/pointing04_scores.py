"""Scoring angles on Pointing'04, whose labels overstate how far people turned."""

import numpy as np

from headwise.arrays import Floats, Ints


def calibrated(estimates: Floats, labels: Floats, people: Ints) -> tuple[Floats, Floats]:
    """Each person's estimates on the labels' scale, by a line fitted on the other people.

    Also the slope that each estimate was scaled by.
    """
    slopes, offsets = np.empty((2, len(estimates)))
    for person in np.unique(people):
        is_own = people == person
        slopes[is_own], offsets[is_own] = np.polyfit(estimates[~is_own], labels[~is_own], 1)
    return slopes * estimates + offsets, slopes
