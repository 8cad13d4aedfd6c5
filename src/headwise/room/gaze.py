"""What each head points at: a hidden Markov filter over people, named targets and nothing."""

import math

import numpy as np

from headwise.arrays import Floats
from headwise.geometry.angles import pan_and_tilt, wrap
from headwise.records import positions
from headwise.room.roster import carried

NOTHING = 0
# A head misses what it looks at by a Student's t: the eyes often do much of the turning.
_AIM_IN_CONES, _SPREAD_IN_INTERVALS, _DEGREES_OF_FREEDOM = 0.38, 0.48, 6
_DIRECT_HIT = 13.0  # its likelihood over that of looking at nothing; this is 1 at the cone's edge
_ERROR_MEMORY_S = 0.9  # frames closer than this repeat one error, so they share one's evidence
_DWELL_S, _RESTLESS_SPEED = 1.4, math.radians(14)  # slipping off so fast halves a look's life
_TURN_MEMORY_S, _LEAD_S = 0.1, 0.025  # a turning head is judged by where it is about to be
_NEARNESS = 0.6  # the power of the range by which a thing draws fewer looks
_OPACITY, _SHADOW_IN_CONES = 0.7, 1.25  # of a nearer thing that the head points at
_LEAST_BELIEF = 0.3
# Some people carry their heads low, and some faces read so. Seconds of looking reveal it.
_HABIT_PRIOR_S, _HABIT_MEMORY_S, _WIDEST_HABIT_IN_CONES = 3.0, 30.0, 0.7


class Gaze:
    """Follows looks over time. They are people's ids, or −1, −2 and so on for the targets.

    Arrays have a row for each head, and a column for nothing, each target and each head.
    """

    def __init__(self, targets: Floats, cone: float) -> None:
        self._targets, self._cone = targets, cone
        self._fixed = [NOTHING, *range(-1, -len(targets) - 1, -1)]
        self._ids: list[int] = []
        self._beliefs: Floats = np.zeros((0, len(self._fixed)))
        self._slips = np.zeros((2, *self._beliefs.shape))  # how fast `_offsets` change
        self._offsets = self._slips.astype(complex)  # pan from each thing, and tilt, as phases
        self._habits = np.zeros(
            (2, 0, 1)
        )  # seconds spent looking, and tilt's miss summed over them

    def step(self, states: np.ndarray, dt: float) -> list[int]:
        ids, heads = states["id"].tolist(), positions(states)
        self._admit(ids)
        reach = np.vstack([(0, 0, 0), self._targets, heads]) - heads[:, None]
        reach[:, 0] = (1, 0, 0)  # nothing stands still, so a head slips off it by turning
        pans, tilts = pan_and_tilt(reach)
        own_tilts = np.nan_to_num(states["tilt"])[:, None]
        aside = wrap(states["pan"][:, None] - pans)
        self._note_turns(aside, own_tilts, dt)

        lead = _LEAD_S * self._slips[:, :, :1]
        above = own_tilts + lead[1] - tilts
        misses = ((aside + lead[0]) * np.cos(tilts)) ** 2 + (above - self._usual_tilt_miss()) ** 2
        misses[:, 0] = np.inf
        np.fill_diagonal(misses[:, len(self._fixed) :], np.inf)
        fits = self._fits(misses, np.nan_to_num(states["pan_interval"]))
        fresh = fits * self._appeal(misses, np.linalg.norm(reach, axis=-1))

        restlessness = 1 + np.square(self._slips).sum(axis=0) / _RESTLESS_SPEED**2
        lasting = self._beliefs * np.exp(-dt / _DWELL_S * restlessness)
        beliefs = lasting + _shares(fresh) * np.maximum(1 - lasting.sum(axis=1, keepdims=True), 0)
        self._beliefs = _shares(beliefs * fits ** min(dt / _ERROR_MEMORY_S, 1) + 1e-12)
        self._note_habits(above, dt)

        votes = self._beliefs.copy()
        votes[:, 0] = _LEAST_BELIEF
        names = self._fixed + ids
        return [names[column] for column in votes.argmax(axis=1).tolist()]

    def _admit(self, ids: list[int]) -> None:
        columns = self._fixed + self._ids, self._fixed + ids
        self._beliefs, self._slips, self._offsets = (
            carried(carried(values, self._ids, ids, -2), *columns, -1)
            for values in (self._beliefs, self._slips, self._offsets)
        )
        self._habits, self._ids = carried(self._habits, self._ids, ids, 1), ids

    def _note_turns(self, aside: Floats, tilts: Floats, dt: float) -> None:
        """A head that follows a walker turns, but does not slip off them."""
        offsets = np.exp(1j * np.stack(np.broadcast_arrays(aside, tilts)))
        if dt > 0:
            turns = np.angle(offsets * self._offsets.conj() + 1e-9)  # 0 for a newcomer
            self._slips += (turns / dt - self._slips) * -math.expm1(-dt / _TURN_MEMORY_S)
        self._offsets = offsets

    def _note_habits(self, above: Floats, dt: float) -> None:
        looks = self._beliefs[:, 1:] * min(dt, _ERROR_MEMORY_S)
        news = np.stack([looks, looks * above[:, 1:]]).sum(axis=2, keepdims=True)
        self._habits = self._habits * math.exp(-dt / _HABIT_MEMORY_S) + news

    def _usual_tilt_miss(self) -> Floats:
        (seconds, misses), widest = self._habits, _WIDEST_HABIT_IN_CONES * self._cone
        return np.clip(misses / (seconds + _HABIT_PRIOR_S), -widest, widest)

    def _fits(self, misses: Floats, intervals: Floats) -> Floats:
        """The likelihood of each squared miss. A vague head fits nothing better than anything."""
        aim = (_AIM_IN_CONES * self._cone) ** 2
        variances = aim + (_SPREAD_IN_INTERVALS * intervals[:, None]) ** 2
        falls = (1 + misses / (_DEGREES_OF_FREEDOM * variances)) ** (-_DEGREES_OF_FREEDOM / 2 - 1)
        fits = _DIRECT_HIT * aim / variances * falls
        fits[:, 0] = 1
        return fits

    def _appeal(self, misses: Floats, ranges: Floats) -> Floats:
        """The odds of a new look at each thing against one at nothing, before its fit counts."""
        clearness = 1 - _OPACITY * np.exp(-misses / (2 * (_SHADOW_IN_CONES * self._cone) ** 2))
        outwards = np.arange(len(ranges))[:, None], ranges.argsort(axis=1)
        appeal = (ranges + 0.1) ** -_NEARNESS / clearness  # nothing is in its own way
        appeal[outwards] *= clearness[outwards].cumprod(axis=1)
        appeal[:, 0] = 1
        return appeal


def _shares(weights: Floats) -> Floats:
    return weights / weights.sum(axis=1, keepdims=True)
