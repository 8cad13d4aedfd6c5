import numpy as np

from headwise.geometry.triangulation import distance_to_rays, ray_information, triangulate

ORIGINS = np.array([[-4.0, 2, 0], [1, -3, 1]])
DIRECTIONS = np.array([[1.0, 0, 0], [0, 1, 0]])


def test_skew_rays_meet_halfway():
    np.testing.assert_allclose(triangulate(ORIGINS, DIRECTIONS), [1, 2, 0.5])


def test_parallel_rays_give_a_finite_point_between_them():
    np.testing.assert_allclose(triangulate(ORIGINS, DIRECTIONS[[0, 0]])[1:], [-0.5, 0.5])


def test_a_ray_tells_nothing_along_itself():
    information = ray_information(DIRECTIONS, np.array([0.1, 0.5]))
    np.testing.assert_allclose(information, [np.diag([0, 100, 100]), np.diag([4, 0, 4])])


def test_a_point_behind_a_ray_is_measured_to_its_origin():
    distances = distance_to_rays(np.array([1.0, -7, 4]), ORIGINS, DIRECTIONS)
    np.testing.assert_allclose(distances, [np.hypot(9, 4), 5])
