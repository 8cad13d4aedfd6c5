"""Adapting a model to a recording that nobody has labelled."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np

from headwise.errors import InputError
from headwise.geometry.angles import separation
from headwise.geometry.rig import Rig
from headwise.learning.kernel_ridge import KernelRidge
from headwise.progress import Progress, silent
from headwise.records import FrameSet
from headwise.room.features import FeatureExtractor
from headwise.room.pan_model import PanModel
from headwise.room.tracker import HeadTracker
from headwise.room.view_adapter import SeenViews, adapted
from headwise.training.pan_samples import MAX_SAMPLES
from headwise.training.weak_labels import weak_labels

_SAMPLE_PERIOD_S = 0.12  # frames closer than this say the same
_MOST_VIEWS, _LEAST_LABELS = 3000, 100
_VALIDATION_SHARE = 0.25
_SURE_PRECISION = 30.0  # of a label that is good to about 10°
_FUSION_TRUST = 0.3  # of the other views' fused answer, beside a weak label
_RANDOM_SHARE, _LEARNABLE_SHARE = 0.5, 0.75  # variances of a view's error, in its spread squared


@dataclass(frozen=True, eq=False)
class Lesson:
    """Errors are of single views, against weak labels that were not trained on."""

    model: PanModel
    labels: int
    error_before_deg: float
    error_after_deg: float

    @property
    def is_kept(self) -> bool:
        return self.error_after_deg < self.error_before_deg


def teach(
    rig: Rig, model: PanModel, frame_sets: Iterable[FrameSet], progress: Progress = silent
) -> Lesson:
    """Adapt `model` to the footage. If that validates no better, the lesson holds `model`."""
    model.check_rig(rig)
    if model.features != "descriptor":
        raise InputError(f"a {model.features} model cannot teach itself; give it --labels")
    rows = _watch(rig, frame_sets)
    labels = int(np.count_nonzero(weak_labels(rig, rows).precisions))
    if labels < _LEAST_LABELS:
        raise InputError(
            f"the recording shows {labels} clear faces and walks, and teaching needs "
            f"{_LEAST_LABELS}; record a minute of people moving about"
        )
    cut = round(len(rows) * (1 - _VALIDATION_SHARE))
    progress("Adapting to the room", 0.0)
    trial = _adapt(rig, model, rows[:cut])
    expected = _view_labels(rig, model, rows[cut:])
    before, after = (_error_deg(rig, each, rows[cut:], expected) for each in (model, trial))
    lesson = Lesson(model, labels, before, after)
    progress("Adapting to the room", 0.5)
    if lesson.is_kept:
        lesson = replace(lesson, model=_adapt(rig, model, rows))
    progress("Adapting to the room", 1.0)
    return lesson


def _watch(rig: Rig, frame_sets: Iterable[FrameSet]) -> np.ndarray:
    """Tracked heads' features in order of time; a long recording is thinned evenly."""
    tracker, extractor = HeadTracker(rig), FeatureExtractor(rig)
    kept, count, period_s, last_time = [], 0, _SAMPLE_PERIOD_S, -np.inf
    for frame_set in frame_sets:
        heads = tracker.step(frame_set)
        if len(heads.rows) and abs(heads.time - last_time) >= period_s:
            kept.append(extractor.step(frame_set, heads).rows)
            count, last_time = count + len(heads.rows), heads.time
        if count > MAX_SAMPLES:
            kept, period_s = kept[::2], 2 * period_s
            count = sum(map(len, kept))
    if not kept:
        raise InputError("found nobody; check that the calibration belongs to this recording")
    rows = np.concatenate(kept)
    return rows[rows["visibility"].any(axis=1)]


def _view_labels(rig: Rig, model: PanModel, rows: np.ndarray) -> np.ndarray:
    """For each visible view, what the walks and the other views say; never its own opinion.

    A label is a complex number along the pan, as long as its precision.
    """
    labels = []
    for camera in range(len(rig.cameras)):
        others = rows.copy()
        others["visibility"][:, camera] = 0
        weak, (pans, doubts, _) = weak_labels(rig, others), model.estimate(others)
        trust = _FUSION_TRUST * others["visibility"].any(axis=1) / doubts**2
        labels.append(weak.precisions * np.exp(1j * weak.pans) + trust * np.exp(1j * pans))
    return np.transpose(labels)[rows["visibility"] > 0]


def _adapt(rig: Rig, model: PanModel, rows: np.ndarray) -> PanModel:
    views, labels = SeenViews.of(rows, rig.positions), _view_labels(rig, model, rows)
    shifts = np.exp(1j * (np.angle(labels) - views.bearings)) - np.exp(1j * views.pans)
    targets = np.column_stack([shifts.real, shifts.imag]) / views.spreads[:, None]
    noise = 1 / ((np.abs(labels) + 1e-3) * views.spreads**2) + _RANDOM_SHARE
    used = np.random.default_rng(0).permutation(len(labels))[:_MOST_VIEWS]
    adapter = KernelRidge.fitted(views.inputs[used], targets[used], noise[used] / _LEARNABLE_SHARE)
    return replace(model, adapter=adapter)


def _error_deg(rig: Rig, model: PanModel, rows: np.ndarray, labels: np.ndarray) -> float:
    """How far single views are from their labels, of which the surer count more."""
    if model.adapter:
        rows = adapted(rows, rig.positions, model.adapter)
    views = SeenViews.of(rows, rig.positions)
    errors = separation(views.pans + views.bearings, np.angle(labels))
    weights = np.minimum(np.abs(labels), _SURE_PRECISION) + 1e-9
    return float(np.degrees(np.average(errors, weights=weights)))
