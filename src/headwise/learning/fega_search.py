"""Choosing FEGA-MTL's four λs on validation data."""

from collections.abc import Callable, Sequence
from dataclasses import asdict, replace
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from headwise.learning.checks import weight_array
from headwise.learning.fega_mtl import FegaMtl, FegaMtlSettings

_LAMBDAS = ("lambda_1", "lambda_s", "lambda_theta", "lambda_2")
_FACTORS = tuple(2.0**power for power in range(-3, 4))


class Samples(NamedTuple):
    """The arguments of `FegaMtl.fit`."""

    features: ArrayLike
    labels: ArrayLike
    tasks: ArrayLike
    sample_weight: ArrayLike | None = None


def accuracy(model: FegaMtl, samples: Samples) -> float:
    """The share of samples classified correctly; a soft target counts as its largest class."""
    predicted = model.predict(samples.features, samples.tasks)
    truth = model.targets(samples.labels, len(predicted)).argmax(axis=1)
    weight = weight_array(samples.sample_weight, len(predicted))
    return float(np.average(predicted == truth, weights=weight))


def search_lambdas(
    template: FegaMtl,
    training: Samples,
    score: Callable[[FegaMtl], float],
    factors: Sequence[float] = _FACTORS,
    rounds: int = 2,
) -> FegaMtl:
    """Return the fitted model with the highest score that a coordinate search finds.

    Each λ in turn is tried at `factors` times its value in `template`, so a λ of zero stays
    zero. Every fit starts from the one before it.
    """
    tried: set[FegaMtlSettings] = set()

    def fit(settings: FegaMtlSettings, start: FegaMtl | None) -> FegaMtl:
        tried.add(settings)
        model = FegaMtl(template.task_graph, template.class_graph, **asdict(settings))
        return model.fit(*training, start=start)

    best = fit(template.settings, None)
    best_score = score(best)
    for name in _LAMBDAS * rounds:
        latest = best
        for factor in sorted(factors, reverse=True):
            settings = replace(best.settings, **{name: factor * getattr(template.settings, name)})
            if settings not in tried:
                latest = fit(settings, latest)
                if (latest_score := score(latest)) > best_score:
                    best, best_score = latest, latest_score
    return best
