"""Hypotheses that go one step beyond a given one, each the best of its kind at a glance."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import combinations, permutations
from typing import TypeVar

import cv2
import numpy as np

from headwise.arrays import Floats
from headwise.checking.adjustment import LOOSE
from headwise.checking.hypothesis import LAG, READINGS, SHIFT, TURN, Hypothesis
from headwise.checking.timeline import RANGE, RAY, WEIGHT
from headwise.checking.trial import Trial, Verdict

UNITS = {"millimetres": 0.001, "centimetres": 0.01, "inches": 0.0254, "feet": 0.3048}
"""In metres."""

_GLANCED_MOMENTS, _WORTH_A_FIT = 12, 0.9
_SPACINGS_M = np.geomspace(0.4, 30, 14)  # of rigs; a step is within the tolerance of head sizes
_MOST_PERMUTED = 4
_LAG_STEP_S, _LAG_REACH, _LAG_WITNESSES = 0.12, 0.6, 3
_TURN_DRAWS, _TURN_TOLERANCE, _SAME_SIZE = 300, np.radians(1.5), 0.35

Item = TypeVar("Item")


class Suspects:
    """Iterating gives the hypotheses that are worth fitting."""

    def __init__(self, trial: Trial, hypothesis: Hypothesis, doubted: Sequence[int]) -> None:
        """Only the `doubted` streams are tried for gross errors of pose."""
        self._trial, self._base, self._doubted = trial, hypothesis.plain(), doubted
        self._streams = range(len(hypothesis.order))
        self._every = max(len(trial.moments) // _GLANCED_MOMENTS, 1)

    def __iter__(self) -> Iterator[Hypothesis]:
        base = self._base
        if len(self._doubted) > len(self._streams) / 2:
            yield from map(self._true_to_size, self._best(self._misreadings(), 2))
        yield from self._best(self._lone_misreadings())
        yield from self._best(self._shuffles(), 2)
        for stream in self._streams:
            others = [other for other in self._streams if other != stream]
            others.sort(key=lambda other: other in self._doubted)
            yield from self._best(self._lags(stream), without=others[_LAG_WITNESSES:])
            if (stream, TURN) not in base.suspicions:
                turning = base.suspecting(stream, TURN, 0.0)
                yield from (turning, replace(turning, orbiting=base.orbiting | {stream}))
            elif (stream, SHIFT) not in base.suspicions:
                yield base.suspecting(stream, SHIFT, 0.0)
            for turned in self._best(self._turned(stream)) if stream in self._doubted else ():
                yield from (turned, turned.suspecting(stream, SHIFT, 0.0))
        yield from (base.clearing(*suspicion) for suspicion in sorted(base.suspicions))

    def _glance(self, hypothesis: Hypothesis, without: Sequence[int] = ()) -> Verdict:
        return self._trial.judge(hypothesis, LOOSE, self._every, without)

    def _best(
        self, hypotheses: Iterable[Hypothesis], count: int = 1, without: Sequence[int] = ()
    ) -> list[Hypothesis]:
        least = _WORTH_A_FIT * self._glance(self._base, without).support
        verdicts = (self._glance(hypothesis, without) for hypothesis in hypotheses)
        scored = [(v.score, v.hypothesis) for v in verdicts if v.support > least]
        return [hypothesis for _, hypothesis in sorted(scored, key=lambda pair: -pair[0])[:count]]

    def _misreadings(self) -> Iterator[Hypothesis]:
        """Every pose read in another way, at another scale, or both."""
        count = len(self._streams)
        for reading in READINGS:
            read = replace(self._trial.sound, order=self._base.order, readings=(reading,) * count)
            positions = read.poses(self._trial.calibrated)[1]
            spacing = np.linalg.norm(positions[:, None] - positions, axis=-1).max()
            scales = _SPACINGS_M / spacing if spacing > 1e-9 else np.empty(0)
            for scale in (1.0, *scales[np.abs(np.log(scales)) > 0.3].tolist()):
                if (read.readings, (scale,) * count) != (self._base.readings, self._base.scales):
                    yield replace(read, scales=(scale,) * count)

    def _true_to_size(self, hypothesis: Hypothesis) -> Hypothesis:
        if hypothesis.scales[0] == 1:
            return hypothesis
        scale = hypothesis.scales[0] * self._glance(hypothesis).size_ratio
        return replace(hypothesis, scales=(scale,) * len(self._streams))

    def _lone_misreadings(self) -> Iterator[Hypothesis]:
        for stream in self._doubted:
            base, camera = self._unturned([stream]), self._base.order[stream]
            for reading in READINGS:
                if reading != base.readings[camera]:
                    yield replace(base, readings=_with(base.readings, camera, reading))
            for scale in (1.0, *UNITS.values(), *(1 / unit for unit in UNITS.values())):
                if scale != base.scales[camera]:
                    yield replace(base, scales=_with(base.scales, camera, scale))

    def _shuffles(self) -> Iterator[Hypothesis]:
        """Swaps, lists that are shifted or reversed, and every order of a few streams."""
        streams, order = list(self._streams), self._base.order
        moves = [{a: b, b: a} for a, b in combinations(streams, 2) if {a, b} & {*self._doubted}]
        rolled = [streams[shift:] + streams[:shift] for shift in streams[1:]]
        moves += [dict(enumerate(new)) for new in (*rolled, streams[::-1])]
        for some in (streams, self._doubted):
            if len(some) <= _MOST_PERMUTED:
                moves += [dict(zip(some, new, strict=True)) for new in permutations(some)]
        shuffled = {tuple(order[move.get(stream, stream)] for stream in streams) for move in moves}
        for new in sorted(shuffled - {order}):
            yield replace(self._unturned([s for s in streams if new[s] != order[s]]), order=new)

    def _unturned(self, streams: Iterable[int]) -> Hypothesis:
        hypothesis = self._base
        for stream in streams:
            hypothesis = hypothesis.clearing(stream, TURN).clearing(stream, SHIFT)
        return hypothesis

    def _lags(self, stream: int) -> Iterator[Hypothesis]:
        """Around what the stamps suggest, and around both clocks and starts being right."""
        moments, stamp_lag = self._trial.moments, self._base.stamp_lags[stream]
        start = self._trial.surveys[stream].times[0] - moments[0]
        steps = int(_LAG_REACH * np.ptp(moments) / _LAG_STEP_S)
        lags = [*(np.arange(-steps, steps + 1) * _LAG_STEP_S), -stamp_lag, start - stamp_lag]
        return (self._base.suspecting(stream, LAG, lag) for lag in lags)

    def _turned(self, stream: int) -> Iterator[Hypothesis]:
        """The turn that brings most of a stream's rays onto the heads that the others place."""
        base = self._unturned([stream])
        own, others = self._trial.judge(base), self._trial.judge(base, LOOSE, without=[stream])
        moments, points = others.members[:, 0], others.points
        if len(points) < len(own.moments) / 4:  # so one view's guesses must do
            moments, streams, slots = np.nonzero(others.sightings[..., WEIGHT])
            seen = others.sightings[moments, streams, slots]
            points = others.origins[streams] + seen[:, RAY] * seen[:, RANGE, None]
        seen, reach = own.sightings[moments, stream], points - own.origins[stream]
        distances = np.linalg.norm(reach, axis=1, keepdims=True)
        is_alike = np.abs(np.log(distances / seen[..., RANGE])) < _SAME_SIZE
        heads, slots = np.nonzero(is_alike & (seen[..., WEIGHT] > 0))
        if len(heads):
            seen = seen[heads, slots]
            turn = _common_turn(seen[:, RAY], (reach / distances)[heads], seen[:, WEIGHT])
            yield base.suspecting(stream, TURN, turn)


def _common_turn(rays: Floats, targets: Floats, weights: Floats) -> Floats:
    """The rotation vector that takes most rays to their targets, from random pairs of them."""
    products = targets[:, :, None] * rays[:, None]
    pairs = np.random.default_rng(0).integers(len(rays), size=(_TURN_DRAWS, 2))
    # The identity settles the roll about two rays that nearly coincide.
    left, _, right = np.linalg.svd(products[pairs].sum(axis=1) + 1e-3 * np.eye(3))
    left[:, :, 2] *= np.linalg.det(left @ right)[:, None]
    rotations = left @ right
    cosines = rotations.reshape(-1, 9) @ products.reshape(-1, 9).T
    votes = np.exp((cosines - 1) / _TURN_TOLERANCE**2) @ weights
    smallness = 2 + np.trace(rotations, axis1=1, axis2=2)
    return cv2.Rodrigues(rotations[np.argmax(votes * smallness)])[0].ravel()


def _with(items: tuple[Item, ...], index: int, item: Item) -> tuple[Item, ...]:
    return (*items[:index], item, *items[index + 1 :])
