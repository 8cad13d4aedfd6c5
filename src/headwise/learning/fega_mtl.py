"""FEGA-MTL: linear classifiers for related tasks, which share weights along two graphs.

After Yan, Ricci, Subramanian, Lanz and Sebe, "No Matter Where You Are". Task t and class c have
the weights w = s + θ, which minimise

    Σ_t mean over task t's samples of ‖y − W_t x‖²  +  λθ‖Θ‖²  +  λs·( ‖S‖²
        + λ1 Σ_(m<n),c γ_mn ‖s_m,c − s_n,c‖₁  +  λ2 Σ_t,(i<j) β_ij ‖s_t,i − s_t,j‖₁ )
"""

import warnings
from collections.abc import Mapping
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from headwise.arrays import Floats, Ints
from headwise.errors import InputError
from headwise.learning.checks import finite_array, index_array, restoring, weight_array
from headwise.learning.fega_solver import Solution, minimise
from headwise.learning.task_loss import TaskLoss
from headwise.model_file import read_model, write_model
from headwise.settings import Settings, parameter

KIND = "fega-mtl"


@dataclass(frozen=True)
class FegaMtlSettings(Settings):
    """The objective's weights, and when the solver stops."""

    lambda_theta: float = parameter(
        1.0, "Higher values leave each task less of its own weights", limits=(1e-9, 1e9)
    )
    lambda_s: float = parameter(
        0.05, "Shrinks the shared weights, and scales both graph terms", limits=(1e-9, 1e9)
    )
    lambda_1: float = parameter(
        0.05, "Higher values make neighbouring tasks share more weights", limits=(0.0, 1e9)
    )
    lambda_2: float = parameter(
        0.005, "Higher values make neighbouring classes share more weights", limits=(0.0, 1e9)
    )
    tolerance: float = parameter(
        1e-4, "Stop once the objective is provably within this share of its best", limits=(0.0, 1.0)
    )
    max_iterations: int = parameter(
        2000, "Stop with a warning after so many FISTA iterations", limits=(1, 1e9)
    )


class FegaMtl:
    """A classifier for R tasks and C classes.

    The graphs are symmetric matrices of non-negative weights, R × R and C × C; their diagonals
    are ignored. Keyword arguments are the fields of `FegaMtlSettings`. There is no intercept:
    add a constant feature to get one.
    """

    def __init__(self, task_graph: ArrayLike, class_graph: ArrayLike, **settings: Any) -> None:
        self.task_graph = _graph("task_graph", task_graph)
        self.class_graph = _graph("class_graph", class_graph)
        self.settings = FegaMtlSettings(**settings)
        self._fitted: tuple[Solution, Floats] | None = None

    def fit(
        self,
        features: ArrayLike,
        labels: ArrayLike,
        tasks: ArrayLike,
        sample_weight: ArrayLike | None = None,
        *,
        start: "FegaMtl | None" = None,
    ) -> "FegaMtl":
        """Learn from N × D features, with N class indices or N × C soft targets.

        `sample_weight` weighs samples within their task; every task with samples counts equally.
        `start` is a fitted model with similar settings or data; it changes only the time taken.
        """
        features = finite_array("features", features, (None, None))
        if not features.size:
            raise InputError("features are empty; give at least one sample with one feature")
        count, settings = len(features), self.settings
        loss = TaskLoss(
            features,
            self.targets(labels, count),
            index_array("tasks", tasks, count, len(self.task_graph)),
            weight_array(sample_weight, count),
            settings.lambda_theta,
        )
        shape = (len(self.task_graph), len(self.class_graph), features.shape[1])
        solution = minimise(
            loss,
            settings.lambda_s * settings.lambda_1 * self.task_graph,
            settings.lambda_s * settings.lambda_2 * self.class_graph,
            settings.lambda_s,
            finite_array("the start's weights", start.shared, shape) if start else np.zeros(shape),
            start.solution.multipliers if start else None,
            settings.tolerance,
            settings.max_iterations,
        )
        if solution.gap > settings.tolerance:
            warnings.warn(
                f"FEGA-MTL stopped up to {solution.gap:.1e} of its objective above the optimum; "
                "raise max_iterations or lambda_s",
                RuntimeWarning,
                stacklevel=2,
            )
        self._fitted = solution, solution.shared + loss.own_weights(solution.shared)
        return self

    def decision_function(self, features: ArrayLike, tasks: ArrayLike) -> Floats:
        """N × C scores, each row from its own task's weights."""
        weights = self.weights
        features = finite_array("features", features, (None, weights.shape[2]))
        tasks = index_array("tasks", tasks, len(features), len(weights))
        scores = np.empty((len(features), weights.shape[1]))
        for row, task in enumerate(tasks.tolist()):
            np.dot(weights[task], features[row], out=scores[row])
        return scores

    def predict(self, features: ArrayLike, tasks: ArrayLike) -> Ints:
        """The class with the highest score, for each row."""
        return self.decision_function(features, tasks).argmax(axis=1)

    def targets(self, labels: ArrayLike, count: int) -> Floats:
        """The N × C targets that `count` labels stand for."""
        classes = len(self.class_graph)
        if np.ndim(labels) == 2:
            return finite_array("labels", labels, (count, classes))
        return np.eye(classes)[index_array("labels", labels, count, classes)]

    def clusters(self, agreement: float = 1.0) -> Ints:
        """A cluster number for each task.

        Neighbours join when at least the share `agreement` of their shared weights are equal.
        """
        if not 0 <= agreement <= 1:
            raise InputError(f"agreement is {agreement}; choose a value from 0 to 1")
        joined = np.zeros(self.task_graph.shape, bool)
        for first, second in np.argwhere(np.triu(self.task_graph)):
            joined[first, second] = np.mean(self.shared[first] == self.shared[second]) >= agreement
        from scipy.sparse.csgraph import connected_components  # which a node never needs

        return connected_components(joined, directed=False)[1]

    @property
    def weights(self) -> Floats:
        """S + Θ, as R × C × D."""
        return self._fit_result()[1]

    @property
    def shared(self) -> Floats:
        """S, as R × C × D."""
        return self.solution.shared

    @property
    def objective(self) -> float:
        """The objective's value at the fitted weights."""
        return self.solution.objective

    @property
    def solution(self) -> Solution:
        """The solver's result, with its duality gap and iteration count."""
        return self._fit_result()[0]

    def export(self, prefix: str = "") -> tuple[dict[str, Any], dict[str, np.ndarray]]:
        """A JSON header and arrays, whose names start with `prefix`, to embed in a model file."""
        header = {
            "settings": asdict(self.settings),
            "objective": self.objective,
            "gap": self.solution.gap,
            "iterations": self.solution.iterations,
        }
        names = ("task_graph", "class_graph", "shared", "weights")
        return header, {prefix + name: getattr(self, name) for name in names}

    @classmethod
    def restore(
        cls, header: Mapping[str, Any], arrays: Mapping[str, np.ndarray], prefix: str = ""
    ) -> "FegaMtl":
        """The inverse of `export`; other arrays are ignored."""
        with restoring(KIND):
            task_graph, class_graph = arrays[prefix + "task_graph"], arrays[prefix + "class_graph"]
            model = cls(task_graph, class_graph, **header["settings"])
            shape = (len(task_graph), len(class_graph), None)
            shared = finite_array("shared", arrays[prefix + "shared"], shape)
            model._fitted = (
                Solution(shared, header["objective"], header["gap"], header["iterations"]),
                finite_array("weights", arrays[prefix + "weights"], shared.shape),
            )
        return model

    def save(self, path: Path) -> None:
        write_model(path, KIND, *self.export())

    @classmethod
    def load(cls, path: Path) -> "FegaMtl":
        return cls.restore(*read_model(path, KIND))

    def _fit_result(self) -> tuple[Solution, Floats]:
        if self._fitted is None:
            raise InputError("this FEGA-MTL model has no weights yet; call fit or load first")
        return self._fitted


def _graph(name: str, values: ArrayLike) -> Floats:
    graph = finite_array(name, values, (None, None))
    if not graph.size or graph.shape != graph.T.shape:
        raise InputError(f"the shape of {name} is {graph.shape}; give a square matrix")
    if graph.min() < 0 or not np.allclose(graph, graph.T):
        raise InputError(f"{name} is negative or one-sided; give symmetric weights of 0 or more")
    graph = (graph + graph.T) / 2
    np.fill_diagonal(graph, 0.0)
    return graph
