import numpy as np
import pytest

from headwise.evaluation.tracking import TrackingScorer


def crowded_run(seed):
    """People mill about in a small space; tracks are noisy, lost, swapped and invented."""
    rng = np.random.default_rng(seed)
    points, track_ids = rng.uniform(0, 1.2, (6, 3)), np.arange(6)
    for moment in range(80):
        points = points + rng.normal(0, 0.04, points.shape)
        if rng.random() < 0.1:
            track_ids[rng.integers(6)] = 100 + moment
        if rng.random() < 0.05:
            track_ids = np.roll(track_ids, 1)
        ids = np.append(track_ids, 99)
        found = np.vstack([points + rng.normal(0, 0.1, points.shape), rng.uniform(0, 1.2, 3)])
        present, tracked = rng.random(6) < 0.9, rng.random(7) < (0.85 if moment % 20 else 0)
        yield np.arange(6)[present], points[present], ids[tracked], found[tracked]


@pytest.mark.parametrize("seed", range(5))
def test_scores_agree_with_motmetrics(seed):
    motmetrics = pytest.importorskip("motmetrics")
    scorer, reference = TrackingScorer(), motmetrics.MOTAccumulator(auto_id=True)
    for people, points, tracks, found in crowded_run(seed):
        scorer.add(people, points, tracks, found)
        distances = np.linalg.norm(points[:, None] - found[None], axis=-1)
        reference.update(people, tracks, np.where(distances <= 0.3, distances, np.nan))
    names = ["mota", "idf1", "num_misses", "num_false_positives", "num_switches"]
    expected = motmetrics.metrics.create().compute(reference, metrics=names).iloc[0].tolist()
    scores = scorer.scores()
    assert scores.switches > 5
    assert [
        scores.mota,
        scores.idf1,
        scores.misses,
        scores.false_positives,
        scores.switches,
    ] == pytest.approx(expected)


def test_one_switch_by_hand():
    scorer, origin = TrackingScorer(), np.zeros((1, 3))
    for track in (5, 5, 5, 6):
        scorer.add(np.array([1]), origin, np.array([track]), origin)
    scores = scorer.scores()
    assert (scores.mota, scores.idf1, scores.switches) == (0.75, 0.75, 1)
