"""The room tracker on `simulate --hard` parties of twelve, scored by us and by motmetrics.

python benchmarks/room_hard.py [--each 3] [--seconds 10]

It takes the first seeds from 1000 that give each number of cameras. Rigs of four are run again
with each camera dead in turn: from the start, and from halfway.
"""

import argparse
import itertools
from collections import Counter, defaultdict

import motmetrics
import numpy as np
from room_scenes import Film, decoded

from headwise.evaluation.room_scores import align_by_time
from headwise.evaluation.tracking import GATE_M, TrackingScorer
from headwise.formats.grouping import FrameGrouper
from headwise.records import positions
from headwise.room.tracker import HeadTracker
from headwise.simulation.party import Party


def track(film, dead=None, from_ns=0):
    """Frames are grouped by their stamps, as a recording's are."""
    grouper, tracker, frame_sets = FrameGrouper(film.rig.names), HeadTracker(film.rig), []
    for frame in film.packed_frames():
        if frame.camera != dead or frame.stamp_ns < from_ns:
            frame_sets += grouper.add(frame)
    return [tracker.step(decoded(frame_set)) for frame_set in frame_sets + grouper.flush()]


def score(results, truth):
    """MOTA and IDF1, after checking them against motmetrics."""
    ours, theirs = TrackingScorer(), motmetrics.MOTAccumulator(auto_id=True)
    for found, true in align_by_time(results, truth):
        ours.add(true["id"], positions(true), found["id"], positions(found))
        distances = np.linalg.norm(positions(true)[:, None] - positions(found), axis=-1)
        theirs.update(true["id"], found["id"], np.where(distances <= GATE_M, distances, np.nan))
    summary = motmetrics.metrics.create().compute(theirs, metrics=["mota", "idf1"])
    scores = ours.scores().mota, ours.scores().idf1
    np.testing.assert_allclose(scores, summary.to_numpy()[0], atol=1e-3)
    return scores


def parties(each, seconds):
    wanted, seeds = Counter(dict.fromkeys(range(3, 7), each)), itertools.count(1000)
    while +wanted:
        party = Party(seed := next(seeds), 12, seconds, hard=True)
        wanted[len(party.rig.cameras)] -= 1
        if wanted[len(party.rig.cameras)] >= 0:
            yield seed, party


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--each", type=int, default=3, help="parties for each size of rig")
    parser.add_argument("--seconds", type=float, default=10)
    arguments = parser.parse_args()

    groups = defaultdict(list)
    print("Simulated\nseed  cameras  seen by none  by one   MOTA   IDF1")
    for seed, party in parties(arguments.each, arguments.seconds):
        film = Film(party)
        count, (mota, idf1) = len(film.rig.cameras), score(track(film), film.truth)
        views = np.concatenate([table.rows["views"] for table in film.truth])
        shares = f"{np.mean(views == 0):14.1%}{np.mean(views == 1):8.1%}"
        print(f"{seed:<6}{count:7}{shares}{mota:7.3f}{idf1:7.3f}", flush=True)
        groups["all rigs"].append((mota, idf1))
        groups[f"{count} cameras"].append((mota, idf1))
        halfway_ns = film.truth[len(film.truth) // 2].stamp_ns
        for name in film.rig.names if count == 4 else ():
            for when, from_ns in (("the start", 0), ("halfway", halfway_ns)):
                results = track(film, name, from_ns)
                groups[f"one of 4 dead from {when}"].append(score(results, film.truth))
    print(f"\n{'':30}runs   MOTA   IDF1  worst of each")
    for name, runs in sorted(groups.items()):
        figures = "".join(f"{value:7.3f}" for value in (*np.mean(runs, 0), *np.min(runs, 0)))
        print(f"{name:30}{len(runs):4}{figures}")


if __name__ == "__main__":
    main()
