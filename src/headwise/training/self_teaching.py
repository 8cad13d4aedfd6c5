"""Adapting a model to a recording that nobody has labelled."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np

from headwise.arrays import Floats
from headwise.errors import InputError
from headwise.geometry.angles import pan_and_tilt, separation
from headwise.geometry.rig import Rig
from headwise.progress import Progress, silent
from headwise.records import FrameSet
from headwise.room.pan_model import PanModel
from headwise.training.retouching import fitted_retouch
from headwise.training.watching import Watched, watch
from headwise.training.weak_labels import weak_labels
from headwise.vision.describer import Describer
from headwise.vision.retouch import Retouch

_LEAST_LABELS = 100
_LEAST_HELD_OUT = 20  # of one camera's labels
_VALIDATION_SHARE = 0.3
_LEAST_GAIN = 0.05  # a smaller one may be luck, or hold for these people alone


@dataclass(frozen=True, eq=False)
class Lesson:
    """Errors are of single views, against weak labels in footage that was not trained on."""

    model: PanModel
    labels: int
    error_before_deg: float
    error_after_deg: float

    @property
    def is_kept(self) -> bool:
        return self.error_after_deg < (1 - _LEAST_GAIN) * self.error_before_deg


def teach(
    rig: Rig, model: PanModel, frame_sets: Iterable[FrameSet], progress: Progress = silent
) -> Lesson:
    """Adapt `model` to the footage. If that validates no better, the lesson holds `model`."""
    model.check_rig(rig)
    if model.features != "descriptor":
        raise InputError(f"a {model.features} model cannot teach itself; give it --labels")
    return learn_from(watch(rig, model.retouches, frame_sets), model, progress)


def learn_from(watched: Watched, model: PanModel, progress: Progress = silent) -> Lesson:
    """Retouches are fitted to the descriptor's doubt, and so the weak labels are a fair test."""
    labels = len(_misses(watched.rows))
    if labels < _LEAST_LABELS:
        raise InputError(
            f"the recording has {labels} views of heads that walk or that another camera sees, "
            f"and teaching needs {_LEAST_LABELS}; record a minute of people moving about"
        )
    names, describer = model.camera_names, Describer()
    cut = round(len(watched.rows) * (1 - _VALIDATION_SHARE))
    early, late = watched[:cut], watched[cut:]
    old = {names.index(name): retouch for name, retouch in model.retouches.items()}
    trials = {}
    for camera in range(len(names)):
        progress("Adapting to the room", camera / len(names))
        if len(crops := early.seen_by(camera)):
            trials[camera] = fitted_retouch(describer, crops, old.get(camera, Retouch()))
    before, tried = (late.described(describer, each) for each in (old, {**old, **trials}))
    new = {**old, **{c: trials[c] for c in trials if _helps(c, before, tried)}}
    errors = (_mean_deg(_misses(rows)) for rows in (before, late.described(describer, new)))
    lesson = Lesson(model, labels, *errors)
    progress("Adapting to the room", 1.0)
    if not lesson.is_kept:
        return lesson
    # An adapter was learnt on plain crops, and would now correct the same faults twice.
    retouches = {names[camera]: retouch for camera, retouch in new.items()}
    return replace(lesson, model=replace(model, retouches=retouches, adapter=None))


def _helps(camera: int, before: np.ndarray, tried: np.ndarray) -> bool:
    labels = weak_labels(tried, camera)
    old, new = (_view_misses(rows, camera, labels) for rows in (before, tried))
    return len(old) >= _LEAST_HELD_OUT and new.mean() < old.mean()


def _misses(rows: np.ndarray) -> Floats:
    """How far each view that has a weak label is from it."""
    cameras = range(rows["visibility"].shape[1])
    return np.concatenate([_view_misses(rows, c, weak_labels(rows, c)) for c in cameras])


def _view_misses(rows: np.ndarray, camera: int, labels: Floats) -> Floats:
    pans = pan_and_tilt(rows["facing"][:, 3 * camera : 3 * camera + 3])[0]
    return separation(pans, labels)[(rows["visibility"][:, camera] > 0) & np.isfinite(labels)]


def _mean_deg(misses: Floats) -> float:
    return float(np.degrees(misses.sum() / max(len(misses), 1)))
