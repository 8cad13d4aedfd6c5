"""The support vector machines that FEGA-MTL is compared with, on precomputed kernels.

`gamma` is the Gaussian kernel's, in inverse mean squared distances between training examples;
without it, the kernel is linear. `cost` is C times `gamma`, whose best value hardly depends on it.
"""

from dataclasses import replace

import numpy as np
from sklearn import config_context
from sklearn.svm import SVC

from headwise.arrays import Floats, Ints
from headwise.experiments.room.examples import Examples
from headwise.experiments.room.heads import VIEWS
from headwise.experiments.tuning import Parameters
from headwise.geometry.angles import PAN_CLASSES

_PAIRS = np.triu_indices(PAN_CLASSES, 1)  # in libsvm's order


class OneSvm:
    """One machine for each pair of classes, wherever the head is. It needs every class."""

    def __init__(self, training: Examples, queries: Examples) -> None:
        self._classes = training.classes
        mean = training.features.mean(axis=0)
        unit = np.sqrt(2 * training.features.var(axis=0).sum())
        known, asked = ((part.features - mean) / unit for part in (training, queries))
        self._products = known @ known.T, asked @ known.T
        self._squares = np.square(known).sum(axis=1), np.square(asked).sum(axis=1)

    def __call__(self, parameters: Parameters) -> Ints:
        return _elected(self.margins(parameters))

    def margins(self, parameters: Parameters) -> Floats:
        """Queries × pairs of classes; positive for the pair's first."""
        machine = SVC(C=parameters["cost"] / parameters.get("gamma", 1.0), kernel="precomputed")
        with config_context(assume_finite=True):
            machine.fit(self._kernel(0, parameters), self._classes)
        # One matrix product, which is many times quicker than libsvm's loop over the queries.
        weights = np.zeros((len(self._classes), PAN_CLASSES), np.float32)
        for row, duals in enumerate(machine.dual_coef_):
            weights[machine.support_, row + (row >= self._classes[machine.support_])] = duals
        in_pair = (self._classes[:, None] == _PAIRS[0]) * weights[:, _PAIRS[1]]
        in_pair += (self._classes[:, None] == _PAIRS[1]) * weights[:, _PAIRS[0]]
        return self._kernel(1, parameters) @ in_pair + machine.intercept_

    def _kernel(self, part: int, parameters: Parameters) -> Floats:
        if "gamma" not in parameters:
            return self._products[part]
        kernel = 2 * self._products[part]
        kernel -= self._squares[part][:, None]
        kernel -= self._squares[0]
        kernel *= parameters["gamma"]
        return np.exp(kernel, out=kernel)


class SvmPerRegion:
    def __init__(self, training: Examples, queries: Examples) -> None:
        self._regions = queries.regions
        self._machines = {
            region: OneSvm(training[training.regions == region], queries[queries.regions == region])
            for region in np.unique(queries.regions)
        }

    def __call__(self, parameters: Parameters) -> Ints:
        classes = np.empty(len(self._regions), int)
        for region, machine in self._machines.items():
            classes[self._regions == region] = machine(parameters)
        return classes


class SvmPerView:
    """The views' margins are added, as the log odds of independent witnesses would be."""

    def __init__(self, training: Examples, queries: Examples) -> None:
        self._machines = list(map(OneSvm, _each_view(training), _each_view(queries)))

    def __call__(self, parameters: Parameters) -> Ints:
        return _elected(np.sum([machine.margins(parameters) for machine in self._machines], axis=0))


def _each_view(examples: Examples) -> list[Examples]:
    return [replace(examples, features=view) for view in np.hsplit(examples.features, VIEWS)]


def _elected(margins: Floats) -> Ints:
    """The class that wins most pairs; margins break ties."""
    sides = np.eye(PAN_CLASSES)[_PAIRS[0]] - np.eye(PAN_CLASSES)[_PAIRS[1]]
    return ((np.sign(margins) + np.tanh(margins) / PAN_CLASSES) @ sides).argmax(axis=1)
