"""Adapting a model to a recording that nobody has labelled."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np
from scipy.ndimage import gaussian_filter1d

from headwise.arrays import Floats
from headwise.errors import InputError
from headwise.geometry.angles import separation
from headwise.geometry.rig import Rig
from headwise.learning.kernel_ridge import KernelRidge, KernelRidgeSolver
from headwise.progress import Progress, silent
from headwise.records import FrameSet
from headwise.room.features import FeatureExtractor
from headwise.room.pan_model import PanModel
from headwise.room.tracker import HeadTracker
from headwise.room.view_adapter import SeenViews
from headwise.training.pan_samples import MAX_SAMPLES
from headwise.training.weak_labels import weak_labels

_SAMPLE_PERIOD_S = 0.12  # frames closer than this say the same
_MOST_VIEWS, _LEAST_LABELS = 3000, 100
_VALIDATION_SHARE = 0.25
_OWN_TRUST, _MOST_OWN_PRECISION = 0.3, 100.0  # of the model's own answer, beside a weak label
_SURE_PRECISION, _PENALTY, _ERROR_FLOOR = 30.0, 0.6, 0.08


@dataclass(frozen=True, eq=False)
class Lesson:
    """Errors are against weak labels that were not trained on, so they overstate the true ones."""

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
    before, after = (_weak_error_deg(rig, each, rows[cut:]) for each in (model, trial))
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
    return np.concatenate(kept)


def _adapt(rig: Rig, model: PanModel, rows: np.ndarray) -> PanModel:
    """Label every head from the weak labels and, less, from the model's own fusion of its views."""
    weak, views = weak_labels(rig, rows), SeenViews.of(rows, rig.positions)
    pans, doubts, _ = model.estimate(rows)
    own = _OWN_TRUST * np.minimum(doubts**-2.0, _MOST_OWN_PRECISION) * np.exp(1j * pans)
    beliefs = weak.precisions * np.exp(1j * weak.pans) + own
    for id in np.unique(rows["id"]):  # the moments just before and after are evidence too
        beliefs[rows["id"] == id] = gaussian_filter1d(beliefs[rows["id"] == id], 0.8)
    taught = replace(model, adapter=_fit(views, rows["facing_spread"][views.is_seen], beliefs))
    # Weak labels cannot size intervals, so a typical head keeps the one that it had.
    doubt_ratio = np.median(taught.estimate(rows).doubts / doubts)
    return replace(taught, intervals=model.intervals * [[doubt_ratio], [1.0]])


def _fit(views: SeenViews, spreads: Floats, beliefs: np.ndarray) -> KernelRidge:
    """`beliefs` point along each head's label, and are as long as its precision."""
    per_view = beliefs[np.nonzero(views.is_seen)[0]]
    shifts = np.exp(1j * (np.angle(per_view) - views.bearings)) - np.exp(1j * views.pans)
    used = np.random.default_rng(0).permutation(len(shifts))[:_MOST_VIEWS]
    sureness = np.clip(np.abs(per_view[used]) / _SURE_PRECISION, 0.01, 1)
    solver = KernelRidgeSolver(views.inputs[used], _PENALTY / sureness)
    targets = np.column_stack([shifts.real, shifts.imag])[used]
    errors = np.linalg.norm(solver.left_out_errors(targets), axis=1)
    log_factors = np.log((errors + _ERROR_FLOOR) / (spreads[used] + _ERROR_FLOOR))
    # The labels come partly from these very views, which flatters them all alike.
    return solver.fit(np.column_stack([targets, log_factors - log_factors.mean()]))


def _weak_error_deg(rig: Rig, model: PanModel, rows: np.ndarray) -> float:
    """How far the other views are from what the clear faces and the walks say."""
    weak, pupils = weak_labels(rig, rows), rows.copy()
    pupils["visibility"][weak.teachers] = 0
    weights = np.minimum(weak.precisions, _SURE_PRECISION) * pupils["visibility"].any(axis=1)
    errors = separation(model.estimate(pupils).pans, weak.pans)
    return float(np.degrees(errors @ weights / (weights.sum() + 1e-9)))
