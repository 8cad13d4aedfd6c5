from dataclasses import replace

import numpy as np
import pytest
from room_tools import ring_rig
from scipy.sparse.csgraph import connected_components

from headwise.errors import InputError
from headwise.geometry.camera import pinhole
from headwise.geometry.coverage import coverage
from headwise.geometry.rig import Rig
from headwise.room.regions import Regions, pose_graph

FLOOR = Regions(np.array([[0.0, 0.0], [5.0, 5.0]]))


def test_regions_count_along_x_and_take_in_points_beyond_the_grid():
    points = np.array([(0.5, 0.5, 1), (4.5, 0.5, 1), (0.5, 1.5, 1), (9, 9, 1), (-3, 2.5, 1)])
    assert FLOOR.index(points).tolist() == [0, 4, 5, 24, 10]


def test_similarity_is_broad_far_from_cameras_and_narrows_when_one_is_added():
    cameras = np.array([(0, 0, 2.3), (5, 0, 2.3), (0, 5, 2.3)])
    three, two = FLOOR.similarity(cameras, 1.6), FLOOR.similarity(cameras[:2], 1.6)
    assert three[24].sum() > 1.5 * three[0].sum()
    assert np.all(three <= two)
    assert three[three > 0].min() >= 0.1


@pytest.mark.parametrize("count", range(2, 9))
@pytest.mark.parametrize("radius", [1.5, 9.0])
def test_every_rig_has_a_connected_graph(count, radius):
    rig = ring_rig(count, radius)
    graph = Regions(coverage(rig).bounds).similarity(rig.positions, 1.6)
    np.testing.assert_allclose(graph, graph.T)
    assert connected_components(graph)[0] == 1


def test_coverage_finds_a_floor_that_is_not_at_zero():
    spots = [(3, 3, 52.2), (-3, 3, 52.2), (3, -3, 52.2)]
    cameras = [pinhole(str(i), 640, 480, 70).aimed(s, (0, 0, 51.2)) for i, s in enumerate(spots)]
    assert coverage(Rig(tuple(cameras))).points[0, 2] == pytest.approx(51.2)


@pytest.mark.parametrize("axes", [(1, 2, 0), (2, 0, 1), (0, 2, 1), (1, 0, 2)])
def test_a_frame_that_is_not_z_up_is_refused(axes):
    turn = np.eye(3)[:, axes]
    turn *= np.linalg.det(turn)
    cameras = (replace(camera, rotation=camera.rotation @ turn) for camera in ring_rig().cameras)
    with pytest.raises(InputError, match="z axis does not point up"):
        coverage(Rig(tuple(cameras)))


@pytest.mark.parametrize("roll", [np.pi / 2, np.pi])
def test_cameras_may_lie_on_their_sides_or_hang_upside_down(roll):
    cameras = (camera.aimed(camera.position, (0, 0, 1.1), roll) for camera in ring_rig().cameras)
    assert coverage(Rig(tuple(cameras))).floor_z == pytest.approx(0)


def test_pose_classes_are_neighbours_around_the_circle():
    assert [np.flatnonzero(row).tolist() for row in pose_graph()[[0, 3, 7]]] == [
        [1, 7],
        [2, 4],
        [0, 6],
    ]
