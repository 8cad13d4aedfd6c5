"""The simplest hypothesis under which the views agree."""

from dataclasses import dataclass

import numpy as np

from headwise.arrays import Floats
from headwise.checking.adjustment import LOOSE, adjusted
from headwise.checking.hypothesis import LAG, SHIFT, TURN, Hypothesis
from headwise.checking.suspects import Suspects
from headwise.checking.timeline import RANGE, RAY, WEIGHT
from headwise.checking.trial import Trial, Verdict

LEAST_ERRORS = {TURN: np.radians(1.4), SHIFT: 0.15, LAG: 0.045}
"""Smaller ones do the tracker little harm, and are not told from noise."""

_MOST_STEPS = 8
_LEAST_GAIN, _LEAST_GAIN_SHARE = 1.0, 0.001
_CLOSE_SCORE = 2.0
_TRUSTED_SHARE = 0.75
_SHIFT_SLACK = 2 * LOOSE


@dataclass(frozen=True, eq=False)
class Explanation:
    """`rivals` explain the footage nearly as well as the last step did."""

    verdict: Verdict
    rivals: tuple[Hypothesis, ...]


def explain(trial: Trial) -> Explanation:
    """Assume one more fault at a time, for as long as the views' agreement pays for it."""
    best, rivals = adjusted(trial, trial.sound), []
    for _ in range(_MOST_STEPS):
        shown, matched = agreement(trial, best, min(len(trial.surveys), 3))
        doubted = np.flatnonzero(matched <= _TRUSTED_SHARE * shown).tolist()
        verdicts = [
            adjusted(trial, suspect, _SHIFT_SLACK if _is_moved(suspect) else LOOSE)
            for suspect in Suspects(trial, best.hypothesis, doubted)
        ]
        least = best.score + _LEAST_GAIN + _LEAST_GAIN_SHARE * best.support
        verdicts = [v for v in verdicts if v.score > least and _matters(v.hypothesis)]
        if not verdicts:
            break
        best = max(verdicts, key=lambda verdict: verdict.score)
        rivals = [v.hypothesis for v in verdicts if v.score > best.score - _CLOSE_SCORE]
    return Explanation(best, tuple(rivals))


def agreement(trial: Trial, verdict: Verdict, views: int = 2) -> tuple[Floats, Floats]:
    """By stream, in heads a moment: those that so many views should share, and do share."""
    seen = verdict.sightings
    guesses = verdict.origins[:, None] + seen[..., RAY] * seen[..., RANGE, None]
    witnesses = np.zeros(seen.shape[:3], int)
    for stream, camera in enumerate(trial.cameras(verdict.hypothesis)):
        if camera is not None:
            has_heads = seen[:, stream, :, WEIGHT].max(axis=1) > 0
            witnesses += camera.sees(guesses) & has_heads[:, None, None]
    heads, streams, matched = verdict.links
    is_shared = np.bincount(heads)[heads] >= views
    shared = np.bincount(streams, matched[:, WEIGHT] * is_shared, len(verdict.origins))
    shown = np.sum(seen[..., WEIGHT] * (witnesses >= views), axis=(0, 2))
    return np.maximum(shown, shared) / len(seen), shared / len(seen)


def _is_moved(hypothesis: Hypothesis) -> bool:
    return bool(hypothesis.orbiting) or any(kind == SHIFT for _, kind in hypothesis.suspicions)


def _matters(hypothesis: Hypothesis) -> bool:
    moved = {stream for stream, kind in hypothesis.suspicions if kind == SHIFT}
    return all(
        hypothesis.size(stream, kind) >= LEAST_ERRORS[kind] or (kind == TURN and stream in moved)
        for stream, kind in hypothesis.suspicions
    )
