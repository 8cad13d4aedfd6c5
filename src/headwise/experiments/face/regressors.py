"""LWPR and its two rivals. Each learns from standardised inputs and returns its predictor."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from sklearn.svm import SVR

from headwise.arrays import Floats
from headwise.experiments.tuning import Parameters
from headwise.learning.lwpr import Lwpr

Predictor = Callable[[Floats], Floats]

_OUTPUT_SCALE = 0.3
_CONSTANT = 1e3


@dataclass(frozen=True, eq=False)
class Regressor:
    name: str
    fit: Callable[[Floats, Floats, Parameters], Predictor]
    start: Parameters  # of the search


def _lwpr(inputs: Floats, outputs: Floats, parameters: Parameters) -> Predictor:
    """Online: it sees each sample once."""
    model = Lwpr(np.ones(inputs.shape[1]), _OUTPUT_SCALE, **parameters).partial_fit(inputs, outputs)
    return lambda queries: model.predict(queries).mean[:, 0]


def _svr(inputs: Floats, outputs: Floats, parameters: Parameters) -> Predictor:
    return SVR(**parameters).fit(inputs, outputs).predict


def _online_ridge(inputs: Floats, outputs: Floats, parameters: Parameters) -> Predictor:
    """Recursive least squares, with an intercept that is all but free of the penalty."""
    inputs = np.column_stack([inputs, np.full(len(inputs), _CONSTANT)])
    weights, inverse = np.zeros(inputs.shape[1]), np.eye(inputs.shape[1]) / parameters["ridge"]
    for sample, output in zip(inputs, outputs, strict=True):
        direction = inverse @ sample
        gain = direction / (1 + sample @ direction)
        weights += gain * (output - weights @ sample)
        inverse -= np.outer(gain, direction)
    return lambda queries: queries @ weights[:-1] + _CONSTANT * weights[-1]


LWPR = Regressor("LWPR", _lwpr, {"radius": 0.5, "ridge": 2.0, "metric_rate": 0.25})
BATCH_SVR = Regressor("SVR", _svr, {"C": 0.5, "gamma": 0.12, "epsilon": 0.1})
ONLINE_RIDGE = Regressor("Online ridge", _online_ridge, {"ridge": 32.0})
REGRESSORS = (LWPR, BATCH_SVR, ONLINE_RIDGE)
