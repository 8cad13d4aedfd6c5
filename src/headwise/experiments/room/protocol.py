"""The room experiment, from simulation to tables."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby, product

import numpy as np

from headwise.arrays import Ints
from headwise.experiments.room.examples import examples_of
from headwise.experiments.room.heads import VIEWS, Split, region_graph, simulate_heads
from headwise.experiments.room.maps import cluster_sheet, similarity_sheet
from headwise.experiments.room.methods import FEGA, Method, all_methods, fega, one_svm
from headwise.experiments.room.multitask import Fega
from headwise.experiments.sheets import Row, Sheet, over_trials, where
from headwise.experiments.tuning import Parameters, describe
from headwise.progress import Progress
from headwise.records import positions

SHEETS = ("heads", "hog_bins", "accuracy", "quadrants", "similarity", "clusters")
QUADRANTS = ("SW", "SE", "NW", "NE")
_CLUSTER_VIEWS = (2, VIEWS)

Draws = Mapping[int, Sequence[Ints]]
"""For each number of samples per class and region, each trial's training set."""


@dataclass(frozen=True)
class Size:
    """Numbers of heads are per class and region."""

    training: tuple[int, ...]
    pool: int
    validation: int
    test: int
    trials: int
    search_reach: int  # in doublings


FULL = Size(training=(5, 10, 20, 30), pool=36, validation=6, test=10, trials=5, search_reach=8)
QUICK = Size(training=(1,), pool=2, validation=1, test=1, trials=2, search_reach=0)


def simulate_split(size: Size, seed: int, progress: Progress) -> Split:
    parts = {"training": size.pool, "validation": size.validation, "test": size.test}
    return Split(
        *(
            simulate_heads(count, len(parts) * seed + index, f"Simulating {use} heads", progress)
            for index, (use, count) in enumerate(parts.items())
        )
    )


def measure(split: Split, size: Size, seed: int, progress: Progress) -> dict[str, Sheet]:
    """`SHEETS` by name. All methods get the same training sets."""
    rng = np.random.default_rng(seed)
    draws = {n: [split.pool.draw(n, rng) for _ in range(size.trials)] for n in size.training}
    bins = _hog_bins(split, draws, size.search_reach, progress)
    split = _with_hog(split, is_signed=_better_bins(bins) == "signed")
    accuracy, clusters = _accuracy(split, draws, size.search_reach, progress)
    return {
        "heads": [{"part": name, "heads": len(part)} for name, part in split._asdict().items()],
        "hog_bins": bins,
        "accuracy": accuracy,
        "quadrants": _quadrants(split, draws[max(draws)], size.search_reach, progress),
        "similarity": similarity_sheet(),
        "clusters": clusters,
    }


def _with_hog(split: Split, is_signed: bool) -> Split:
    return Split(*(heads.with_hog(is_signed) for heads in split))


def _hog_bins(split: Split, draws: Draws, reach: int, progress: Progress) -> Sheet:
    """Accuracy on the validation heads alone, at the middle size."""
    sheet, samples, kinds = [], sorted(draws)[(len(draws) - 1) // 2], ("unsigned", "signed")
    for index, bins in enumerate(kinds):
        progress("Choosing HOG's bins", index / len(kinds))
        pool, validation, _ = examples_of(_with_hog(split, bins == "signed"), "hog")
        for method in (fega(), one_svm()):
            outcome = method.trials(pool, draws[samples], validation, validation, reach)
            sheet.append({"bins": bins, **_row(method, samples, *outcome)})
    progress("Choosing HOG's bins", 1.0)
    return sheet


def _better_bins(sheet: Sheet) -> str:
    return max(where(sheet, method=FEGA), key=lambda row: row["accuracy"])["bins"]


def _accuracy(split: Split, draws: Draws, reach: int, progress: Progress) -> tuple[Sheet, Sheet]:
    """Every method at every size, and the clusters of FEGA-MTL at the largest."""
    accuracy: Sheet = []
    clusters: Sheet = []
    methods = all_methods()
    for (features, views), alike in groupby(methods, lambda m: (m.features, m.views)):
        pool, validation, test = examples_of(split, features, views)
        for method, samples in product(alike, draws):
            progress("Tuning and testing", len(accuracy) / (len(methods) * len(draws)))
            parameters, accuracies = method.trials(pool, draws[samples], validation, test, reach)
            accuracy.append(_row(method, samples, parameters, accuracies))
            is_mapped = (method.name, features, samples) == (FEGA, "hog", max(draws))
            if is_mapped and views in _CLUSTER_VIEWS:
                model = Fega(pool[draws[samples][0]], test, region_graph(views)).fit(parameters)
                clusters += cluster_sheet(model, views)
    progress("Tuning and testing", 1.0)
    return accuracy, clusters


def _quadrants(split: Split, draws: Sequence[Ints], reach: int, progress: Progress) -> Sheet:
    """One SVM, trained and tuned in one quarter of the floor and tested in each."""
    pool, validation, test = examples_of(split, "hog")
    in_pool, in_validation, in_test = ((positions(h.rows)[:, :2] > 0) @ [1, 2] for h in split)
    sheet, method = [], one_svm()
    for home, name in enumerate(QUADRANTS):
        progress("Crossing quadrants", home / len(QUADRANTS))
        trainings = [pool[draw[in_pool[draw] == home]] for draw in draws]
        parameters = method.tuned(trainings[0], validation[in_validation == home], reach)
        is_right = [method.classifier(t, test)(parameters) == test.classes for t in trainings]
        for away, other in enumerate(QUADRANTS):
            accuracies = [trial[in_test == away].mean() for trial in is_right]
            sheet.append(
                {"trained_in": name, "tested_in": other, **over_trials("accuracy", accuracies)}
            )
    progress("Crossing quadrants", 1.0)
    return sheet


def _row(method: Method, samples: int, parameters: Parameters, accuracies: list[float]) -> Row:
    return {
        "method": method.name,
        "features": method.features,
        "views": method.views,
        "samples": samples,
        **over_trials("accuracy", accuracies),
        "parameters": describe(parameters),
    }
