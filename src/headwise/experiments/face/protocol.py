"""The face experiment, from scored faces to tables."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.random import Generator

from headwise.arrays import Bools, Floats
from headwise.errors import InputError
from headwise.experiments.face.faces import Faces
from headwise.experiments.face.learner import Learner
from headwise.experiments.face.regressors import LWPR, REGRESSORS, Regressor
from headwise.experiments.sheets import Row, Sheet, over_trials
from headwise.experiments.tuning import describe
from headwise.progress import Progress

SHEETS = ("faces", "by_angle", "by_distance", "by_angle_and_distance", "outliers", "learning")
CORRECT_DEG = 15


@dataclass(frozen=True)
class Size:
    shot_share: float
    training: tuple[int, ...]  # the errors by angle and distance are those of the last
    training_with_outliers: int
    outlier_percents: tuple[int, ...]
    trials: int
    search_reach: int  # in doublings


FULL = Size(1.0, (10, 20, 50, 100, 200, 500, 1500), 500, (0, 10, 20, 30, 40, 50), 5, 9)
QUICK = Size(0.04, (10, 40), 40, (0, 50), 2, 1)


def measure(
    faces: Mapping[str, Faces], size: Size, seed: int, progress: Progress
) -> dict[str, Sheet]:
    """`SHEETS` by name. All regressors get the same training sets, in the same order."""
    sheets: dict[str, Sheet] = {name: [] for name in SHEETS}
    for features, scored in faces.items():
        study = _Study(features, scored, size, np.random.default_rng(seed))

        for name, row in study.rows(progress):
            sheets[name].append({"inputs": features, **row})
    return sheets


def with_outliers(faces: Faces, percent: int, rng: Generator) -> Faces:
    """That share of the labels is replaced by angles drawn evenly from ±90°."""
    yaws = faces.yaws.copy()
    wrong = rng.permutation(len(yaws))[: round(len(yaws) * percent / 100)]
    yaws[wrong] = rng.uniform(-math.pi / 2, math.pi / 2, len(wrong))
    return replace(faces, yaws=yaws)


class _Study:
    """All trials with one kind of inputs."""

    def __init__(self, features: str, faces: Faces, size: Size, rng: Generator) -> None:
        self._features, self._size, self._rng = features, size, rng
        self._parts = dict(zip(("training", "validation", "test"), faces.split(), strict=True))
        training, self._validation, self._test = self._parts.values()
        self._pool = training[training.is_found]
        needed = {"training": max(size.training), "validation": 1, "test": 1}
        for name, part in self._parts.items():
            if part.is_found.sum() < needed[name]:
                raise InputError(
                    f"{features} scores found {part.is_found.sum()} {name} faces, and "
                    f"{needed[name]} are needed; give the whole of Pointing'04"
                )
        self._orders = [rng.permutation(len(self._pool)) for _ in range(size.trials)]

    def rows(self, progress: Progress) -> Iterator[tuple[str, Row]]:
        """Each row, with the name of its sheet."""
        size = self._size
        for name, part in self._parts.items():
            yield "faces", {"part": name, "shots": len(part), "found": part.is_found.sum()}
        for done, count in enumerate(size.training, start=1):
            yield from self._compared("learning", {"samples": count}, self._trainings(count))
            progress(f"Learning curves, {self._features}", done / len(size.training))
        clean = self._trainings(size.training_with_outliers)
        for done, percent in enumerate(size.outlier_percents, start=1):
            spoilt = [with_outliers(faces, percent, self._rng) for faces in clean]
            yield from self._compared("outliers", {"outlier_percent": percent}, spoilt)
            progress(f"Outliers, {self._features}", done / len(size.outlier_percents))
        yield from self._breakdowns(self._trainings(max(size.training)))

    def _trainings(self, count: int) -> list[Faces]:
        return [self._pool[order[:count]] for order in self._orders]

    def _errors(
        self, regressor: Regressor, trainings: Sequence[Faces], output: str = "yaw"
    ) -> tuple[Floats, str]:
        """Trials × test faces, with the parameters that suit the first trial."""
        learner = Learner(regressor, self._features, self._pool, output)
        parameters = learner.tuned(trainings[0], self._validation, self._size.search_reach)
        errors = [learner.errors(training, self._test, parameters) for training in trainings]
        return np.array(errors), describe(parameters)

    def _compared(
        self, sheet: str, setting: Row, trainings: Sequence[Faces]
    ) -> Iterator[tuple[str, Row]]:
        for regressor in REGRESSORS:
            errors, parameters = self._errors(regressor, trainings)
            error = over_trials("error_deg", _mean_of_found(np.degrees(errors)))
            yield sheet, {"regressor": regressor.name, **setting, **error, "parameters": parameters}

    def _breakdowns(self, trainings: Sequence[Faces]) -> Iterator[tuple[str, Row]]:
        yaw_errors = np.degrees(self._errors(LWPR, trainings)[0])
        distance_errors = 100 * np.expm1(self._errors(LWPR, trainings, "log_distance")[0])
        angles, distances = np.rint([np.degrees(self._test.yaws), self._test.distances]).astype(int)

        def summary(among: Bools) -> Row:
            errors = yaw_errors[:, among]
            return {
                "shots": among.sum(),
                "found": self._test.is_found[among].mean(),
                **over_trials("error_deg", _mean_of_found(errors)),
                **over_trials("accuracy", np.mean(errors <= CORRECT_DEG, axis=1)),
                **over_trials("distance_error_percent", _mean_of_found(distance_errors[:, among])),
            }

        for angle in np.unique(angles):
            yield "by_angle", {"yaw_deg": angle, **summary(angles == angle)}
        for distance in np.unique(distances):
            is_there = distances == distance
            yield "by_distance", {"distance_m": distance, **summary(is_there)}
            for angle in np.unique(angles[is_there]):
                cell = summary(is_there & (angles == angle))
                yield "by_angle_and_distance", {"yaw_deg": angle, "distance_m": distance, **cell}


def _mean_of_found(errors: Floats) -> Floats:
    """Per trial; NaN if every face was lost."""
    found = errors[:, ~np.isnan(errors[0])]
    return found.mean(axis=1) if found.size else np.full(len(errors), np.nan)
