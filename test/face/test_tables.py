import numpy as np
import pytest

from headwise.face.tables import FACE_STATE, face_directions, yaw_and_tilt
from headwise.records import set_positions


@pytest.mark.parametrize(
    ("head", "yaw", "tilt", "roll", "expected"),
    [
        ((0, 0, 2), 0, 0, 0, (0, 0, -1)),
        ((3, 0, 4), 0, 0, 0, (-0.6, 0, -0.8)),
        ((0, 3, 4), 0, 0, 0, (0, -0.6, -0.8)),
        ((0, 0, 2), 90, 0, 0, (1, 0, 0)),
        ((0, 0, 2), 0, 30, 0, (0, -0.5, -(0.75**0.5))),
        ((0, 0, 2), 90, 0, 90, (0, 1, 0)),  # up is the image's right, so right is its bottom
    ],
)
def test_directions_match_hand_computation_both_ways(head, yaw, tilt, roll, expected):
    rows = np.zeros(1, FACE_STATE)
    set_positions(rows, np.array(head))
    rows["yaw"], rows["tilt"], rows["camera_roll"] = np.radians([yaw, tilt, roll])
    assert face_directions(rows)[0] == pytest.approx(expected, abs=1e-6)
    angles = yaw_and_tilt(np.array(head, float), np.array(expected, float), np.radians(roll))
    assert np.degrees(angles) == pytest.approx((yaw, tilt), abs=1e-6)
