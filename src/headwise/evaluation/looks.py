"""Who looks at whom in each row of a run, from the spans of `attention.csv`."""

import numpy as np

from headwise.arrays import Ints
from headwise.evaluation.pairing import Pairing
from headwise.evaluation.rows import groups, ratio


def look_of_rows(rows: np.ndarray, looks: np.ndarray) -> Ints:
    """For rows in order of time, the index of the look that each is part of, or −1."""
    result, rows_of = np.full(len(rows), -1), dict(groups(rows["id"]))
    for person, theirs in groups(looks["id"]):
        own = rows_of.get(person, np.zeros(0, int))
        theirs = theirs[np.argsort(looks["start_ns"][theirs], kind="stable")]
        stamps_ns = rows["stamp_ns"][own]
        latest = np.searchsorted(looks["start_ns"][theirs], stamps_ns, side="right") - 1
        is_looking = (latest >= 0) & (stamps_ns <= looks["end_ns"][theirs[latest]])
        result[own[is_looking]] = theirs[latest[is_looking]]
    return result


def targets_of_rows(rows: np.ndarray, looks: np.ndarray) -> np.ndarray:
    """The id or name that each row looks at, or empty text."""
    return np.append(looks["target"], "")[look_of_rows(rows, looks)]


def rows_named(rows: np.ndarray, ids: np.ndarray) -> Ints:
    """For each row, the index of the row of the same moment that has the given id, or −1."""
    if not len(rows):
        return np.zeros(0, int)
    names, codes = np.unique(rows["id"], return_inverse=True)
    wanted = np.searchsorted(names, ids).clip(max=len(names) - 1)
    keys, sought = (rows["moment"] * len(names) + code for code in (codes, wanted))
    order = np.argsort(keys)
    nearest = order[np.searchsorted(keys[order], sought).clip(max=len(keys) - 1)]
    return np.where((keys[nearest] == sought) & (names[wanted] == ids), nearest, -1)


def score_looks(pairing: Pairing, looks: np.ndarray, true_looks: np.ndarray) -> dict[str, float]:
    """Precision, recall and F1 over frames, with each track standing for the person it is on."""
    targets = targets_of_rows(pairing.found, looks)
    true_targets = targets_of_rows(pairing.true, true_looks)
    person_of = np.full(len(targets) + 1, -1)  # the last stands for no row
    person_of[pairing.in_found] = pairing.in_true
    seen = rows_named(pairing.found, targets)[pairing.in_found]
    truly_seen = rows_named(pairing.true, true_targets)[pairing.in_true]
    said, meant = targets[pairing.in_found], true_targets[pairing.in_true]
    same_thing = (seen < 0) & (said == meant) & (said != "")
    right = int(np.sum(np.where(truly_seen >= 0, person_of[seen] == truly_seen, same_thing)))
    found, true = int(np.sum(targets != "")), int(np.sum(true_targets != ""))
    return {
        "precision": ratio(right, found),
        "recall": ratio(right, true),
        "f1": ratio(2 * right, found + true),
    }
