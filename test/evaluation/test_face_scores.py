import numpy as np
import pytest

from headwise.evaluation.face_scores import pair_faces, score_poses
from headwise.evaluation.pointing04_scores import calibrated
from headwise.face.tables import FACE_STATE


def rows(**columns):
    table = np.zeros(len(next(iter(columns.values()))), FACE_STATE)
    for name, values in columns.items():
        table[name] = values
    return table


def test_faces_pair_one_to_one_within_their_width():
    in_truth, in_found = pair_faces(rows(u=[100, 300], width=40), rows(u=[350, 110, 95]))
    assert (in_truth.tolist(), in_found.tolist()) == ([0], [2])


def test_errors_and_coverage_match_hand_computation():
    states = rows(yaw=np.radians([10, -20]), yaw_spread=np.radians(10), distance=[2.2, 2.0])
    scores = score_poses(states, np.array([[0, 0, 2.0], [0, 0, 2.0]]))
    assert (scores.yaw_error_deg, scores.distance_error) == pytest.approx((15, 0.05), rel=1e-5)
    assert scores.yaw_coverage == 0.5


def test_a_person_never_calibrates_themself():
    labels, people = np.array([-30.0, 30, -30, 30]), np.array([1, 1, 2, 2])
    angles, _ = calibrated(labels * (1, 1, 0.5, 0.5), labels, people)
    assert angles == pytest.approx([-60, 60, -15, 15])
