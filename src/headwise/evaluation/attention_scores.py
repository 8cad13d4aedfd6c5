"""How well looks and conversations agree with a simulated party's story."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from headwise.evaluation.tracking import TrackingScorer
from headwise.geometry.rig import Rig
from headwise.records import Table, positions
from headwise.room.attention import Attention, group_members
from headwise.room.episodes import Episodes
from headwise.simulation.party import Moment


@dataclass(frozen=True)
class AttentionScores:
    """F1 over frames: of who looks at whom or what, and of which pairs talk."""

    look_f1: float
    group_f1: float


def score_attention(
    results: Sequence[Table], truth: Sequence[Table], story: Iterable[Moment], rig: Rig
) -> AttentionScores:
    """Score the episodes that `headwise room` would write; there is one table for each frame."""
    attention, episodes, scorer = Attention(rig), Episodes(rig), TrackingScorer()
    true_ids: dict[int, dict[str, str]] = {}  # by stamp, then by the track's id
    true_looks, true_pairs, found_pairs, looks = set(), set(), set(), []
    for states, people, moment in zip(results, truth, story, strict=False):
        stamp, found, true = states.stamp_ns, states.rows, people.rows
        in_truth, in_result = scorer.add(true["id"], positions(true), found["id"], positions(found))
        names = true_ids[stamp] = {str(id): f"nobody {id}" for id in found["id"]}
        names.update(
            zip(map(str, found["id"][in_result]), map(str, true["id"][in_truth]), strict=True)
        )
        table = attention.step(states)
        looks += episodes.add(table)[0]
        for members in group_members(table.rows):
            found_pairs |= {
                (stamp, *p) for p in combinations(sorted(names[str(m)] for m in members), 2)
            }
        guests = list(zip(map(str, true["id"]), moment.looking_at, moment.rings, strict=True))
        true_looks |= {(stamp, id, str(at)) for id, at, _ in guests if at is not None}
        for (a, _, ring), (b, _, other_ring) in combinations(guests, 2):
            if ring is not None and ring == other_ring:
                true_pairs.add((stamp, *sorted((a, b))))
    stamps = np.array(list(true_ids))
    found_looks = {
        (stamp, true_ids[stamp][str(look.id)], true_ids[stamp].get(look.target, look.target))
        for look in looks + episodes.finish()[0]
        for stamp in stamps[(stamps >= look.start_ns) & (stamps <= look.end_ns)].tolist()
    }
    return AttentionScores(_f1(found_looks, true_looks), _f1(found_pairs, true_pairs))


def _f1(found: set, true: set) -> float:
    return 2 * len(found & true) / (len(found) + len(true)) if found or true else 1.0
