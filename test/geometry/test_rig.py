import numpy as np
import pytest

from headwise.errors import InputError
from headwise.geometry.camera import pinhole
from headwise.geometry.rig import Rig

EAST = pinhole("east", 640, 480, 60).aimed((3, 0, 1), (0, 0, 1))
NORTH = pinhole("north", 640, 480, 60).aimed((0, 3, 1), (0, 0, 1))
WEST = pinhole("west", 640, 480, 60).aimed((-3, 0, 1), (0, 0, 1))


def test_cameras_are_in_order_of_name():
    rig = Rig((NORTH, EAST))
    assert rig.names == ("east", "north")
    np.testing.assert_allclose(rig.positions, [[3, 0, 1], [0, 3, 1]], atol=1e-12)


def test_views_are_counted():
    points = np.array([[0, 0, 1], [-2.5, 0, 1], [5, 5, 1]])
    assert Rig((NORTH, EAST)).view_count(points).tolist() == [2, 1, 0]


@pytest.mark.parametrize(("cameras", "cause"), [((EAST,), "2 to 8"), ((EAST, EAST), "repeat")])
def test_impossible_rigs_are_refused(cameras, cause):
    with pytest.raises(InputError, match=cause):
        Rig(cameras)
