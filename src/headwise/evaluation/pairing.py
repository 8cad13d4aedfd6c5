"""Which row of a whole run's result stands for which row of the truth."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from headwise.arrays import Bools, Ints
from headwise.evaluation.alignment import Frames, Truth, align, at_moments
from headwise.evaluation.face_scores import pair_faces
from headwise.evaluation.rows import groups, spans, with_columns
from headwise.evaluation.tracking import TrackingScorer, TrackingScores
from headwise.records import positions

_NO_INDICES = np.zeros(0, int)


@dataclass(frozen=True, eq=False)
class Pairing:
    """Rows at the scored moments, in order of `moment`, and the indices of those that pair."""

    moments_ns: Ints
    found: np.ndarray
    true: np.ndarray
    in_found: Ints
    in_true: Ints

    @cached_property
    def pairs(self) -> tuple[np.ndarray, np.ndarray]:
        """The result's rows and the truth's, in step."""
        return self.found[self.in_found], self.true[self.in_true]

    @cached_property
    def is_missed(self) -> Bools:
        return np.bincount(self.in_true, minlength=len(self.true)) == 0

    @cached_property
    def is_false(self) -> Bools:
        return np.bincount(self.in_found, minlength=len(self.found)) == 0

    @cached_property
    def is_switch(self) -> Bools:
        """For each pair: whether that person was last paired with another track."""
        found, true = self.pairs
        order = np.argsort(true["id"], kind="stable")
        people, tracks = true["id"][order], found["id"][order]
        result = np.zeros(len(order), bool)
        result[order[1:]] = (people[1:] == people[:-1]) & (tracks[1:] != tracks[:-1])
        return result


def pair_heads(
    rows: np.ndarray, frames: Frames, truth: Truth, gate_m: float
) -> tuple[Pairing, TrackingScores]:
    """Where the truth lacks a height, distances are measured on the floor."""
    moments_ns, true = align(frames, truth)
    found, scorer = at_moments(rows, moments_ns), TrackingScorer(gate_m)
    axes = slice(3 if np.isfinite(true["z"]).all() and np.isfinite(found["z"]).all() else 2)
    people, tracks = (np.unique(side["id"], return_inverse=True)[1] for side in (true, found))
    true_points, points = positions(true)[:, axes], positions(found)[:, axes]
    pairing = _paired(
        moments_ns,
        found,
        true,
        lambda t, f: scorer.add(people[t], true_points[t], tracks[f], points[f]),
    )
    return pairing, scorer.scores()


def pair_filmed_faces(
    rows: np.ndarray, frames: Callable[[str], Frames], truth: np.ndarray
) -> Pairing:
    """Each source on its own clock. Sources that the truth does not name are not scored."""
    parts = []
    for source, members in groups(truth["source"]):
        moments_ns, true = align(frames(source), Truth(_with_distinct_ids(truth[members])))
        parts.append(
            _pair_faces(at_moments(rows[rows["source"] == source], moments_ns), true, moments_ns)
        )
    return _joined(parts)


def pair_still_faces(rows: np.ndarray, truth: np.ndarray) -> Pairing:
    """Each picture that the truth names is a moment."""
    pictures = np.unique(truth["source"])
    found, true = (
        with_columns(side, moment=np.searchsorted(pictures, side["source"]))
        for side in (rows[np.isin(rows["source"], pictures)], truth)
    )
    found, true = (side[np.argsort(side["moment"], kind="stable")] for side in (found, true))
    return _pair_faces(found, true, np.zeros(len(pictures), np.int64))


def pair_places(rows: np.ndarray, frames: Callable[[str], Frames], truth: np.ndarray) -> Pairing:
    """Each drone's rows with its own truth."""
    parts = []
    for drone, members in groups(truth["id"]):
        moments_ns, true = align(frames(drone), Truth(truth[members]))
        found = at_moments(rows[rows["id"] == drone], moments_ns)
        _, in_found, in_true = np.intersect1d(found["moment"], true["moment"], return_indices=True)
        parts.append(Pairing(moments_ns, found, true, in_found, in_true))
    return _joined(parts)


def _pair_faces(found: np.ndarray, true: np.ndarray, moments_ns: Ints) -> Pairing:
    def pair(in_true: slice, in_found: slice) -> tuple[Ints, Ints]:
        faces, labels = found[in_found], true[in_true]
        if not len(faces) or not len(labels):
            return _NO_INDICES, _NO_INDICES
        if np.isnan(labels["u"] + labels["v"]).any():  # a label with no box means the largest face
            return np.zeros(1, int), np.argmax(faces["width"], keepdims=True)
        if np.isnan(labels["width"]).any():
            labels = labels.copy()
            labels["width"] = np.nan_to_num(labels["width"], nan=faces["width"].max())
        return pair_faces(labels, faces)

    return _paired(moments_ns, found, true, pair)


def _with_distinct_ids(labels: np.ndarray) -> np.ndarray:
    """Faces that share an id and a time are numbered from left to right instead."""
    if len(np.unique(labels[["id", "stamp_ns"]])) == len(labels):
        return labels
    labels = labels[np.lexsort((labels["u"], labels["stamp_ns"]))]
    ranks = np.arange(len(labels)) - np.searchsorted(labels["stamp_ns"], labels["stamp_ns"])
    return with_columns(labels, id=ranks.astype(str))


def _paired(
    moments_ns: Ints,
    found: np.ndarray,
    true: np.ndarray,
    pair: Callable[[slice, slice], tuple[Ints, Ints]],
) -> Pairing:
    """`pair` takes one moment's true and found rows, and gives indices within them."""
    in_true, in_found = [_NO_INDICES], [_NO_INDICES]
    moments = (spans(side["moment"], len(moments_ns)) for side in (true, found))
    for people, tracks in zip(*moments, strict=True):
        person, track = pair(people, tracks)
        in_true.append(person + people.start)
        in_found.append(track + tracks.start)
    return Pairing(moments_ns, found, true, np.concatenate(in_found), np.concatenate(in_true))


def _joined(parts: list[Pairing]) -> Pairing:
    """One after another, so that each source has moments of its own."""
    in_found, in_true, moments, found, true = [], [], 0, 0, 0
    for part in parts:
        part.found["moment"] += moments
        part.true["moment"] += moments
        in_found.append(part.in_found + found)
        in_true.append(part.in_true + true)
        moments += len(part.moments_ns)
        found, true = found + len(part.found), true + len(part.true)
    return Pairing(
        np.concatenate([part.moments_ns for part in parts]),
        np.concatenate([part.found for part in parts]),
        np.concatenate([part.true for part in parts]),
        np.concatenate(in_found),
        np.concatenate(in_true),
    )
