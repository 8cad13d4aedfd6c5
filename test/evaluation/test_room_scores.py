import numpy as np
import pytest

from headwise.evaluation.room_scores import score_room
from headwise.records import Table
from headwise.room.tables import HEAD_STATE


def walk(times, offset_m=0.0, pan_deg=175.0, pan_class=4, tilt_deg=0.0, interval_deg=15.0):
    """One person at 1 m/s along x."""
    pan, tilt, interval = np.radians([pan_deg, tilt_deg, interval_deg])
    return [
        Table(
            1_700_000_000 * 10**9 + round(time * 1e9),
            np.array([(1, time, offset_m, 1.6, pan, tilt, pan_class, 1, interval, 4)], HEAD_STATE),
        )
        for time in times
    ]


TIMES = np.arange(40) / 20


def test_errors_by_hand_across_the_seam():
    results = walk(TIMES[:30], 0.02, pan_deg=-175, tilt_deg=-4)
    results += walk(TIMES[30:], 0.1, pan_deg=145, pan_class=3, tilt_deg=8)
    scores = score_room(reversed(results), walk(TIMES))
    assert (scores.mota, scores.idf1, scores.switches) == (1, 1, 0)
    assert scores.median_head_error_m == pytest.approx(0.02)
    assert scores.class_accuracy == scores.interval_coverage == 0.75
    assert scores.mean_pan_error_deg == pytest.approx(15, abs=1e-3)
    assert scores.mean_tilt_error_deg == pytest.approx(5, abs=1e-3)


def test_a_head_beyond_the_gate_is_a_miss_and_a_false_positive():
    scores = score_room(walk(TIMES, offset_m=0.31), walk(TIMES))
    assert (scores.mota, scores.misses, scores.false_positives) == (-1, 40, 40)
    assert np.isnan(scores.mean_pan_error_deg)


def test_moments_that_one_side_lacks_count_against_the_result():
    assert score_room(walk(np.delete(TIMES, [0, 7, 8])), walk(TIMES)).misses == 3
    assert score_room(walk(TIMES), walk(np.delete(TIMES, [0, 7, 8]))).false_positives == 3
    assert score_room([], walk(TIMES)).mota == 0
    assert score_room(walk(TIMES), []).false_positives == 40
    assert np.isnan(score_room([], []).mota)


@pytest.mark.parametrize("truth_times", [TIMES + 0.02, np.linspace(0, 1.95, 235), TIMES[3::6]])
def test_truth_may_have_another_phase_or_rate(truth_times):
    scores = score_room(walk(TIMES), walk(truth_times))
    assert (scores.mota, scores.truths) == (1, len(truth_times))
    assert scores.median_head_error_m < 0.025


def test_unevenly_spaced_results_miss_nothing():
    uneven = TIMES + np.random.default_rng(0).uniform(0.01, 0.04, len(TIMES))
    assert score_room(walk(uneven), walk(TIMES)).mota == 1


def test_what_a_file_leaves_out_is_not_scored():
    scores = score_room(walk(TIMES, interval_deg=np.nan), walk(TIMES, tilt_deg=np.nan))
    assert np.isnan([scores.mean_tilt_error_deg, scores.interval_coverage]).all()
    assert scores.mean_pan_error_deg == 0
