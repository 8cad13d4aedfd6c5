"""Training face models, and calibrating their intervals on faces that they have not learnt."""

import copy
from pathlib import Path

import numpy as np
from numpy.random import Generator

from headwise.arrays import Floats
from headwise.face.inputs import DescriptorInputs, HaarInputs
from headwise.face.model import FaceModel
from headwise.face.tables import DEVIATIONS_90
from headwise.progress import Progress, silent
from headwise.training.face_samples import Samples, pointing_samples, simulated_samples

SIMULATED_PEOPLE = {"descriptor": 300, "haar": 150}
FOLDS = 3
_LEAST_UPDATES, _LEAST_PASSES, _MOST_PASSES = 10_000, 2, 30
_WORTHWHILE = 0.97  # a correction must cut the error below this share of the network's
_LEAST_GAIN = 1e-3


def train_from_simulation(
    features: str,
    seed: int = 0,
    pointing04: Path | None = None,
    progress: Progress = silent,
    people: int | None = None,
) -> FaceModel:
    """A new model. Haar scores also learn from the real faces of `pointing04`, if given."""
    rng = np.random.default_rng(seed)
    real = [pointing_samples(pointing04, rng, progress)] if pointing04 else []
    simulated = simulated_samples(features, people or SIMULATED_PEOPLE[features], rng, progress)
    samples = Samples.joined([*real, simulated])
    inputs = HaarInputs() if features == "haar" else DescriptorInputs.fitted_to(samples.scores)
    return fitted(FaceModel.untrained(inputs), samples, rng)


def fitted(start: FaceModel, samples: Samples, rng: Generator) -> FaceModel:
    """A copy of a model that has learnt the samples, with 90% intervals that cover 90%.

    Where corrections do not clearly beat the network on left-out groups, it learns to make none.
    """
    targets = samples.truth
    misses, spreads = _left_out(start, samples, rng)
    if start.features == "descriptor":
        uncorrected = start.inputs.first_estimate(samples.scores)
        before = np.abs(uncorrected - samples.truth)
        helps = np.nansum(misses, axis=0) <= _WORTHWHILE * np.nansum(before, axis=0)
        targets = np.where(helps, targets, uncorrected)
        misses = np.where(helps, misses, before)
    model = _taught(start, samples.scores, targets, rng)
    for output, ratios in enumerate((misses / spreads).T):
        if len(known := ratios[np.isfinite(ratios)]):
            model.spread_gains[output] *= max(np.quantile(known, 0.9) / DEVIATIONS_90, _LEAST_GAIN)
    return model


def _left_out(start: FaceModel, samples: Samples, rng: Generator) -> tuple[Floats, Floats]:
    """Each sample's absolute error and spread, by a model that never saw its group."""
    estimates, spreads = np.empty((2, *samples.truth.shape))
    folds = np.unique(samples.groups, return_inverse=True)[1] % FOLDS
    for fold in np.unique(folds):
        is_out = folds == fold
        model = _taught(start, samples.scores[~is_out], samples.truth[~is_out], rng)
        estimates[is_out], spreads[is_out] = model.predict(samples.scores[is_out])
    return np.abs(estimates - samples.truth), spreads


def _taught(start: FaceModel, scores: np.ndarray, targets: Floats, rng: Generator) -> FaceModel:
    model = copy.deepcopy(start)
    for _ in range(int(np.clip(_LEAST_UPDATES // len(scores), _LEAST_PASSES, _MOST_PASSES))):
        order = rng.permutation(len(scores))
        model.learn(scores[order], targets[order])
    return model
