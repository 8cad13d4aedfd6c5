"""The classifiers that learn all regions together.

Like those of `svms`, each is made from training examples and queries, and then called with
parameters for the queries' classes. What does not depend on the parameters is done once.
"""

import numpy as np

from headwise.arrays import Floats, Ints
from headwise.experiments.room.examples import Examples
from headwise.experiments.room.heads import REGIONS
from headwise.experiments.room.l21 import L21Problem
from headwise.experiments.tuning import Parameters
from headwise.geometry.angles import CLASS_CENTRES, PAN_CLASSES, circular_mean, pan_class
from headwise.learning.fega_mtl import FegaMtl
from headwise.room.pan_inputs import soft_targets
from headwise.room.regions import pose_graph

_TOLERANCE = 1e-3


class Fega:
    """The paper's classifier, with one-hot targets.

    Its parameters are the weights of the four penalties: `own` is λθ, `shared` is λs, `regions`
    is λs·λ1 and `poses` is λs·λ2. Without `poses`, it has the region graph alone.
    """

    def __init__(self, training: Examples, queries: Examples, graph: Floats) -> None:
        self._training, self._queries, self._graph = training, queries, graph
        self._latest: FegaMtl | None = None

    def __call__(self, parameters: Parameters) -> Ints:
        model, queries = self.fit(parameters), self._queries
        return self._classes(model.decision_function(queries.with_constant, queries.regions))

    def fit(self, parameters: Parameters) -> FegaMtl:
        model = FegaMtl(
            self._graph,
            pose_graph(),
            lambda_theta=parameters["own"],
            lambda_s=parameters["shared"],
            lambda_1=parameters["regions"] / parameters["shared"],
            lambda_2=parameters.get("poses", 0.0) / parameters["shared"],
            tolerance=_TOLERANCE,
        )
        features, regions = self._training.with_constant, self._training.regions
        self._latest = model.fit(features, self._targets(), regions, start=self._latest)
        return model

    def _targets(self) -> Floats | Ints:
        return self._training.classes

    def _classes(self, scores: Floats) -> Ints:
        return scores.argmax(axis=1)


class GradedFega(Fega):
    """As headwise trains it: on a bell around the exact pan, read out by the circular mean."""

    def _targets(self) -> Floats:
        return soft_targets(self._training.pans) - self._training.base_scores

    def _classes(self, scores: Floats) -> Ints:
        return pan_class(circular_mean(CLASS_CENTRES, scores + self._queries.base_scores))


class L21:
    def __init__(self, training: Examples, queries: Examples) -> None:
        targets = np.eye(PAN_CLASSES)[training.classes]
        self._problem = L21Problem(training.with_constant, targets, training.regions, len(REGIONS))
        self._queries = queries

    def __call__(self, parameters: Parameters) -> Ints:
        weights = self._problem.solve(parameters["sparsity"], parameters["ridge"], _TOLERANCE)
        classes = np.empty(len(self._queries), int)
        for region, own in enumerate(weights):
            is_here = self._queries.regions == region
            classes[is_here] = (self._queries[is_here].with_constant @ own.T).argmax(axis=1)
        return classes
