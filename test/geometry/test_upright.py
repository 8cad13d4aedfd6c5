import numpy as np
import pytest

from headwise.geometry.camera import pinhole
from headwise.geometry.upright import estimate_up, level_axes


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
