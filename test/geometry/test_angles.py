import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from headwise.geometry import angles


def test_wrap_keeps_the_half_turn_positive():
    wrapped = angles.wrap(np.radians([0, 180, -180, 190, -190, 725]))
    np.testing.assert_allclose(np.degrees(wrapped), [0, 180, 180, -170, 170, 5], atol=1e-9)


def test_separation_and_mean_cross_the_seam():
    assert np.degrees(angles.separation(*np.radians([179, -179]))) == pytest.approx(2)
    assert angles.circular_mean(np.radians([359, 1])) == pytest.approx(0, abs=1e-12)
    assert angles.circular_mean([0, np.pi / 2], [1, 3**0.5]) == pytest.approx(np.pi / 3)


def test_classes_are_centred_on_multiples_of_45_degrees():
    degrees = [0, 22, 23, 90, 180, -180, -158, -157, -23, -22, 765]
    assert angles.pan_class(np.radians(degrees)).tolist() == [0, 0, 1, 2, 4, 4, 4, 5, 7, 0, 1]


def test_direction_and_its_inverse():
    np.testing.assert_allclose(
        angles.direction(np.pi / 2, np.pi / 6), [0, 0.75**0.5, 0.5], atol=1e-12
    )
    np.testing.assert_allclose(
        angles.pan_and_tilt(np.array([-2, -2, -(8**0.5)])), np.radians([-135, -45])
    )


def test_orientation_is_rep_103_yaw_pitch_and_roll_with_tilt_upwards():
    for pan, tilt, roll in np.random.default_rng(0).uniform(-1.5, 1.5, (10, 3)):
        expected = Rotation.from_euler("ZYX", [pan, -tilt, roll]).as_matrix()
        np.testing.assert_allclose(angles.orientation(pan, tilt, roll), expected, atol=1e-12)
