import numpy as np
import pytest

from headwise.geometry.camera import pinhole
from headwise.geometry.upright import estimate_up, level_about, level_axes


def test_z_is_up_for_cameras_that_all_look_down_from_one_wall():
    cameras = [pinhole(str(y), 64, 48, 60).aimed((3, y, 3), (0, y, 1)) for y in (-1, 1)]
    assert level_axes("auto", cameras, {}) == pytest.approx(np.eye(3))
    assert level_axes("auto", [], {}) == pytest.approx(np.eye(3))


def test_a_world_that_is_a_cameras_frame_has_up_towards_the_top_of_the_picture():
    camera = pinhole("a", 64, 48, 60)
    assert estimate_up([camera], {}) == pytest.approx([0, -1, 0])
    assert estimate_up([camera], {"a": 90}) == pytest.approx([1, 0, 0])


def test_a_given_axis_is_taken():
    assert level_axes("-y", [], {}) == pytest.approx(np.array([[1, 0, 0], [0, 0, 1], [0, -1, 0]]))


@pytest.mark.parametrize(("origin_m", "floor_m"), [(0.0, 0.0), (2.0, -2.3)])
def test_a_y_up_frame_keeps_a_floor_at_zero_that_suits_the_cameras(origin_m, floor_m):
    """These cameras aim 0.9 m above the floor, which is 0.3 m lower than usual."""
    to_y_up = np.array([[1.0, 0, 0], [0, 0, 1], [0, -1, 0]])
    spots = ((3, 0, 2.4), (0, 3, 2.4), (-3, 0, 2.4))
    z_up = [pinhole(str(spot), 64, 48, 60).aimed(spot, (0, 0, 0.9)) for spot in spots]
    cameras = [c.at(to_y_up @ c.rotation.T, to_y_up @ c.position - (0, origin_m, 0)) for c in z_up]
    level = level_about(np.array([0.0, 1, 0]), cameras, "given")
    assert level.floor == pytest.approx(floor_m, abs=0.05)
