"""Adapting a packaged face model to a user's own labelled footage."""

from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path

import numpy as np

from headwise.errors import InputError
from headwise.evaluation.face_scores import pair_faces
from headwise.face.footage import FootagePipelines
from headwise.face.labels import label_values
from headwise.face.model import FaceModel
from headwise.face.settings import FaceSettings
from headwise.formats.face_footage import FaceFootage
from headwise.formats.faces import read_faces
from headwise.progress import Progress
from headwise.records import NANOSECONDS, Table
from headwise.training.face import FOLDS, fitted
from headwise.training.face_samples import Samples

_LEAST_SAMPLES = 30
_TOLERANCE_NS = NANOSECONDS // 60


def train_from_footage(
    footage: FaceFootage, label_file: Path, features: str, seed: int, progress: Progress
) -> FaceModel:
    labels, packaged = read_faces(label_file), FaceModel.packaged(features)
    try:
        for tables in labels.values():
            for table in tables:
                _values(table.rows)
    except InputError as error:
        raise InputError(f"{label_file}: {error}") from error
    samples = _paired(_scores(footage, packaged, progress), labels)
    return fitted(packaged, samples, np.random.default_rng(seed))


def _scores(
    footage: FaceFootage, model: FaceModel, progress: Progress
) -> Iterator[tuple[str, Table]]:
    pipelines = FootagePipelines(model, FaceSettings(), footage.rolls, bool(footage.stills))
    for count, (camera, frame) in enumerate(footage, start=1):
        yield frame.camera, pipelines.next_for(camera).tracker.step(frame)
        progress("Scoring faces", count / footage.length)


def _paired(scores: Iterable[tuple[str, Table]], labels: Mapping[str, list[Table]]) -> Samples:
    """Pair each source's `face_scores` with its labels, by time and then by box.

    Samples are grouped into runs of time, as neighbouring frames are too alike to test each other.
    """
    stamps = {name: np.array([t.stamp_ns for t in tables]) for name, tables in labels.items()}
    rows, truth = [], []
    for source, seen in scores:
        if source not in labels:
            continue
        nearest = labels[source][np.argmin(np.abs(stamps[source] - seen.stamp_ns))]
        if abs(nearest.stamp_ns - seen.stamp_ns) <= _TOLERANCE_NS:
            in_labels, in_scores = pair_faces(nearest.rows, seen.rows)
            rows += list(seen.rows[in_scores])
            truth += list(_values(nearest.rows[in_labels]))
    if len(rows) < _LEAST_SAMPLES:
        raise InputError(
            f"only {len(rows)} label(s) match a face that was found, and {_LEAST_SAMPLES} are "
            "needed; give them the source, time, u, v and width that `headwise face` writes"
        )
    return Samples(np.array(rows), np.array(truth), np.arange(len(rows)) * FOLDS // len(rows))


def _values(labels: np.ndarray) -> np.ndarray:
    """A file may give tilt in some rows alone."""
    values = label_values(labels[["id", "yaw", "distance"]])
    has_tilt = ~np.isnan(labels["tilt"])
    values[has_tilt] = label_values(labels[has_tilt])
    return values
