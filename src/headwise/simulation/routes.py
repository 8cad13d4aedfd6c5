"""People who follow a script instead of their own whims."""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from headwise.simulation.guest import stance
from headwise.simulation.party import Moment
from headwise.simulation.skeleton import Posture


class Stop(NamedTuple):
    """Where somebody is at a time in seconds; `seated` runs from 0 to 1. Walls stop nobody."""

    time: float
    x: float
    y: float
    seated: float = 0.0


def scripted(routes: Sequence[Sequence[Stop]], seconds: float, rate_hz: float) -> Iterator[Moment]:
    """A story for `Party.film`, in which each person walks straight from stop to stop."""
    nothing = (None,) * len(routes)
    for frame in range(round(seconds * rate_hz) + 1):
        postures = (_posture(route, frame / rate_hz, phase) for phase, route in enumerate(routes))
        yield Moment(tuple(postures), nothing, nothing)


def _posture(route: Sequence[Stop], time: float, phase: float) -> Posture:
    times, *columns = np.array(route, float).T
    x, y, seated = (float(np.interp(time, times, column)) for column in columns)
    steps = np.diff(columns[:2])
    lengths = np.hypot(*steps)
    walked = float(np.interp(time, times, np.append(0, lengths.cumsum())))
    speeds = np.concatenate([[0], lengths / np.diff(times), [0]])
    stage = int(np.searchsorted(times, time, side="right"))
    walks = [i for i in np.flatnonzero(lengths) if i < stage]
    pan = math.atan2(*steps[::-1, walks[-1]]) if walks else phase
    sway = np.sin(phase + time * np.array([0.7, 0.9, 1.3, 2.6, 3.1, 1.9]))
    return stance((x, y), pan, (pan + 0.3 * sway[0], 0.0), speeds[stage], walked, seated, 0.0, sway)
