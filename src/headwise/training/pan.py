"""Training a rig's pan model, and keeping it for the next run."""

import logging
from collections.abc import Iterable, Sequence
from dataclasses import asdict, replace

import numpy as np

from headwise.arrays import Bools, Floats
from headwise.errors import InputError
from headwise.geometry.angles import separation
from headwise.geometry.coverage import coverage
from headwise.geometry.rig import Rig
from headwise.learning.fega_mtl import FegaMtl, FegaMtlSettings
from headwise.progress import Progress, silent
from headwise.records import FrameSet, Table, positions
from headwise.room.consensus import consensus
from headwise.room.model_cache import cache_path, kept_model
from headwise.room.pan_inputs import base_scores, check_features, pan_inputs, soft_targets
from headwise.room.pan_model import PanModel, camera_poses
from headwise.room.regions import GRID_SIDE, Regions, pose_graph
from headwise.training.pan_samples import PanSamples, recorded_samples, simulated_samples

MIN_SAMPLES = 40
# Tried on held-out people: from hardly any correction to regions that go their own way.
_PENALTIES = tuple(
    FegaMtlSettings(lambda_theta=own, lambda_s=shared, lambda_1=fusion, tolerance=1e-3)
    for own, shared, fusion in ((256, 10, 0.02), (64, 0.1, 4), (16, 0.03, 3), (2, 0.01, 1))
)
_FOLDS = 3
_SAMPLES_PER_INTERVAL, _MOST_INTERVALS = 150, 8

_log = logging.getLogger(__name__)


def cached_model(rig: Rig, progress: Progress = silent) -> PanModel:
    """The rig's model from the user's cache, trained from simulation if it is not there."""
    if model := kept_model(rig):
        return model
    model, path = train_from_simulation(rig, progress=progress), cache_path(rig)
    try:
        model.save(path)
    except OSError as error:
        _log.warning(
            "cannot keep the model in %s (%s); set XDG_CACHE_HOME", path.parent, error.strerror
        )
    return model


def train_from_simulation(
    rig: Rig,
    features: str = "descriptor",
    seed: int = 0,
    progress: Progress = silent,
    samples_per_class: int | None = None,
) -> PanModel:
    """HOG has seven times the descriptor's weights to learn, so by default it gets more samples."""
    check_features(features)
    count = samples_per_class or (8 if features == "descriptor" else 30)
    return train_on(rig, simulated_samples(rig, count, seed, progress), features, progress)


def train_from_recording(
    rig: Rig,
    frame_sets: Iterable[FrameSet],
    labels: Sequence[Table],
    features: str = "descriptor",
    progress: Progress = silent,
) -> PanModel:
    check_features(features)
    return train_on(rig, recorded_samples(rig, frame_sets, labels, progress), features, progress)


def train_on(
    rig: Rig,
    samples: PanSamples,
    features: str,
    progress: Progress = silent,
    grid_side: int = GRID_SIDE,
) -> PanModel:
    """Choose the λs and size the intervals by cross-validation, then fit on everything."""
    if len(samples) < MIN_SAMPLES:
        raise InputError(
            f"{len(samples)} heads are too few to train on; label at least {MIN_SAMPLES}"
        )
    covered = coverage(rig)
    regions = Regions(covered.bounds, grid_side)
    graph = regions.similarity(rig.positions, covered.points[0, 2])
    agreed = consensus(samples.rows)
    inputs = pan_inputs(features, samples.rows, agreed)
    targets = soft_targets(samples.pans) - base_scores(features, agreed)
    tasks = regions.index(positions(samples.rows))

    def fitted(penalties: FegaMtlSettings, used: Bools) -> PanModel:
        classifier = FegaMtl(graph, pose_graph(), **asdict(penalties))
        classifier.fit(inputs[used], targets[used], tasks[used])
        return PanModel(
            rig.names, camera_poses(rig), features, regions, classifier, np.ones((2, 1))
        )

    folds = _folds(samples)
    trials: dict[FegaMtlSettings, tuple[Floats, Floats]] = {}
    for penalties in _PENALTIES:
        errors, doubts = np.empty((2, len(samples)))
        for fold in range(_FOLDS):
            progress("Fitting FEGA-MTL", (len(trials) + fold / _FOLDS) / len(_PENALTIES))
            held = samples[folds == fold]
            pans, doubt, _ = fitted(penalties, folds != fold).estimate(held.rows)
            errors[folds == fold], doubts[folds == fold] = separation(pans, held.pans), doubt
        trials[penalties] = errors, doubts
    best = min(trials, key=lambda penalties: trials[penalties][0].mean())
    model = fitted(best, np.ones(len(samples), bool))
    progress("Fitting FEGA-MTL", 1.0)
    return replace(model, intervals=_intervals(*trials[best]))


def _folds(samples: PanSamples) -> np.ndarray:
    """By person where there are enough people, or else by time."""
    people, ranks = np.unique(samples.people, return_inverse=True)
    if len(people) >= _FOLDS:
        return ranks % _FOLDS
    return np.arange(len(samples)) * _FOLDS // len(samples)


def _intervals(errors: Floats, doubts: Floats) -> Floats:
    """The 90th percentile of the error in bands of doubt, which never falls as doubt grows."""
    count = np.clip(len(errors) // _SAMPLES_PER_INTERVAL, 1, _MOST_INTERVALS)
    bands = np.array_split(np.argsort(doubts), count)
    widths = np.maximum.accumulate([np.percentile(errors[band], 90) for band in bands])
    middles = [np.median(doubts[band]) for band in bands]
    return np.array([[*middles, max(doubts.max(), 1.0)], [*np.maximum(widths, 0.01), 0.9 * np.pi]])
