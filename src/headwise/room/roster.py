"""Keeping arrays in step with people who come and go."""

import numpy as np


def carried(values: np.ndarray, before: list[int], now: list[int], *axes: int) -> np.ndarray:
    """`values`, whose `axes` followed the ids `before`, rearranged for `now`. Newcomers get 0."""
    if before == now:
        return values
    places = {id: place for place, id in enumerate(before)}
    picks = np.array([places.get(id, len(before)) for id in now], int)
    for axis in axes:
        values = np.insert(values, len(before), 0, axis).take(picks, axis)
    return values
