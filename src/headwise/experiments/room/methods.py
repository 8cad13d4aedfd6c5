"""The classifiers that are compared, and the trials that each of them goes through."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

from sklearn.linear_model import RidgeClassifier

from headwise.arrays import Ints
from headwise.experiments.room.examples import Examples
from headwise.experiments.room.heads import VIEWS, region_graph
from headwise.experiments.room.multitask import L21, Fega, GradedFega
from headwise.experiments.room.svms import OneSvm, SvmPerRegion, SvmPerView
from headwise.experiments.tuning import Parameters, climb

FEGA, UNTAUGHT = "FEGA-MTL", "Network alone"
_POSES = 0.0005
_GAUSSIAN = {"cost": 4.0, "gamma": 1.0}


@dataclass(frozen=True, eq=False)
class Method:
    name: str
    classifier: Callable[[Examples, Examples], Callable[[Parameters], Ints]]
    start: Parameters  # of the search
    features: str = "hog"
    views: int = VIEWS

    def tuned(self, training: Examples, validation: Examples, reach: int) -> Parameters:
        classify = self.classifier(training, validation)
        return climb(
            self.start, lambda parameters: validation.accuracy(classify(parameters)), reach
        )

    def trials(
        self,
        pool: Examples,
        draws: Sequence[Ints],
        validation: Examples,
        test: Examples,
        reach: int,
    ) -> tuple[Parameters, list[float]]:
        """The parameters that suit the first training set, and each set's accuracy with them."""
        parameters = self.tuned(pool[draws[0]], validation, reach)
        predictions = (self.classifier(pool[draw], test)(parameters) for draw in draws)
        return parameters, list(map(test.accuracy, predictions))


def fega(views: int = VIEWS, features: str = "hog") -> Method:
    kind = GradedFega if features == "descriptor" else Fega
    start = {**_region_penalties(views), "poses": _POSES}
    return Method(FEGA, partial(kind, graph=region_graph(views)), start, features, views)


def one_svm(views: int = VIEWS) -> Method:
    return Method("One Gaussian SVM", OneSvm, _GAUSSIAN, views=views)


def all_methods() -> list[Method]:
    """Those with the same features and views are together, so that they can share examples."""
    return [
        fega(),
        Method("Region graph only", fega().classifier, _region_penalties(VIEWS)),
        Method("One least-squares classifier", _least_squares, {"ridge": 0.06}),
        Method("One linear SVM", OneSvm, {"cost": 4.0}),
        one_svm(),
        Method("One SVM per region", SvmPerRegion, {"cost": 4.0, "gamma": 0.25}),
        Method("One SVM per view, fused", SvmPerView, _GAUSSIAN),
        Method("ℓ21 multi-task", L21, {"sparsity": 0.01, "ridge": 0.25}),
        Method("ARCO features", OneSvm, _GAUSSIAN, "covariance"),
        *(make(views) for views in range(VIEWS - 1, 0, -1) for make in (fega, one_svm)),
        fega(features="colour"),
        fega(features="descriptor"),
        Method(UNTAUGHT, _untaught, {}, "descriptor"),
    ]


def _region_penalties(views: int) -> Parameters:
    """Fewer views make a denser graph, so each of its edges starts weaker."""
    return {"own": 16.0, "shared": 0.06, "regions": 0.7 / region_graph(views).sum()}


def _least_squares(training: Examples, queries: Examples) -> Callable[[Parameters], Ints]:
    """FEGA-MTL with all regions fused, which shows what telling them apart is worth."""

    def classify(parameters: Parameters) -> Ints:
        model = RidgeClassifier(alpha=parameters["ridge"] * len(training))
        return model.fit(training.features, training.classes).predict(queries.features)

    return classify


def _untaught(_: Examples, queries: Examples) -> Callable[[Parameters], Ints]:
    return lambda _: queries.base_scores.argmax(axis=1)
