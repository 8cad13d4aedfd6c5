import numpy as np
import pytest
from scipy.spatial.transform import Rotation
from swarm_tools import swarm

from headwise.evaluation.swarm_scores import score_swarm
from headwise.simulation.swarm import Swarm
from headwise.simulation.swarm_truth import true_face, true_state


@pytest.mark.parametrize("seed", range(3))
def test_drones_keep_the_operator_in_view_from_one_to_three_metres(seed):
    scene = Swarm(seed, 1, 12, rate_hz=3)
    rows = np.concatenate([true_state(scene, shots).drones.rows for shots in scene])
    assert 0.9 < rows["range"].min() < rows["range"].max() < 3.1
    assert np.ptp(rows["angle"][rows["drone"] == "drone2"]) > np.radians(50)
    assert all(len(true_face(scene, *shot)) for shots in scene for shot in shots)
    assert rows["best"].sum() == len(scene)


def test_reported_roll_and_pitch_are_those_of_the_camera():
    drone = swarm().drones[0]
    for time in (0.0, 0.3, 0.6):
        right, down, forward = drone.camera(time).rotation
        _, pitch, roll = Rotation.from_matrix(np.column_stack([forward, -right, -down])).as_euler(
            "ZYX"
        )
        motion = swarm().motion(drone, time)
        assert (motion.pitch, motion.roll) == pytest.approx((pitch, roll), abs=np.radians(1.3))


def test_pictures_repeat_in_any_order():
    drone = swarm().drones[0]
    first = swarm().picture(drone, 0.1)
    assert not np.array_equal(swarm().picture(drone, 0.2), first)
    assert np.array_equal(swarm().picture(drone, 0.1), first)


def test_scores_pair_rows_by_drone_and_picture():
    truth = np.concatenate([true_state(swarm(), shots).drones.rows for shots in swarm()])
    found = truth[::-2].copy()
    found["stamp_ns"] += 1_000_000
    found["angle"] += np.radians(356)
    found["range"] *= 1.1
    found["covariance"] = np.diag([np.radians(3), 0.01, 0.01]) ** 2
    scores = score_swarm(found, truth)
    assert (scores.placed, scores.angle_error_deg, scores.range_error) == pytest.approx(
        (0.5, 4, 0.1), abs=1e-3
    )
    assert (scores.angle_coverage, scores.range_coverage, scores.height_coverage) == (1, 0, 1)
    assert score_swarm(found[:0], truth).placed == 0
