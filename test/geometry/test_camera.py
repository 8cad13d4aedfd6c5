from dataclasses import replace

import cv2
import numpy as np
import pytest

from headwise.errors import InputError
from headwise.geometry.camera import Camera, pinhole

MATRIX = np.array([[900.0, 0, 630], [0, 880, 370], [0, 0, 1]])
ROTATION_VECTOR, TRANSLATION = np.array([1.2, -0.7, 0.4]), np.array([0.3, -0.2, 3.0])
LENSES = {
    "ideal": ([], False),
    "four": ([-0.1, 0.03, 0.001, -0.002], False),
    "plumb_bob": ([-0.338, 0.0967, -0.00135, 0.00316, -0.00375], False),
    "rational": ([0.4, -0.1, 0.001, 0.002, 0.01, 0.6, -0.05, 0.02], False),
    "fisheye": ([-0.03, 0.01, -0.004, 0.001], True),
}


def posed(lens):
    distortion, fisheye = LENSES[lens]
    rotation = cv2.Rodrigues(ROTATION_VECTOR)[0]
    return Camera("a", 1280, 720, MATRIX, distortion, rotation, TRANSLATION, fisheye)


def points_in_view(camera):
    rng = np.random.default_rng(0)
    local = np.column_stack(
        [rng.uniform(-0.7, 0.7, 200), rng.uniform(-0.4, 0.4, 200), np.ones(200)]
    )
    return (local * rng.uniform(0.5, 8, (200, 1)) - TRANSLATION) @ camera.rotation


@pytest.mark.parametrize("lens", LENSES)
def test_projection_agrees_with_opencv(lens):
    camera = posed(lens)
    points = points_in_view(camera)
    project = cv2.fisheye.projectPoints if camera.fisheye else cv2.projectPoints
    distortion = np.array(LENSES[lens][0] or [0.0] * 4)
    expected = project(points[:, None], ROTATION_VECTOR, TRANSLATION, MATRIX, distortion)[0]
    np.testing.assert_allclose(camera.project(points), expected[:, 0], atol=1e-6)


@pytest.mark.parametrize("lens", LENSES)
def test_rays_lead_back_to_the_points(lens):
    camera = posed(lens)
    offsets = points_in_view(camera) - camera.position
    rays = camera.rays(camera.project(offsets + camera.position))
    np.testing.assert_allclose(rays, offsets / np.linalg.norm(offsets, axis=1)[:, None], atol=1e-6)


def test_shapes_are_kept_even_when_empty():
    camera = posed("plumb_bob")
    assert camera.project(np.ones((2, 5, 3))).shape == (2, 5, 2)
    assert camera.project(np.empty((0, 3))).shape == (0, 2)
    assert camera.rays(np.empty((0, 2))).shape == (0, 3)
    assert camera.rays([1, 2]).shape == (3,)


def test_points_behind_the_camera_or_past_the_lens_fold_are_not_seen():
    camera = Camera("a", 1280, 720, MATRIX, [-0.3, 0, 0, 0])
    folded = [1.8, 0, 1]  # 61° off the axis, which the polynomial puts near the image's centre
    assert np.isnan(camera.project([folded, [0, 0, -1], [0, 0, 0]])).all()
    assert camera.sees([folded, [0, 0, 1], [0, 0.6, 1]]).tolist() == [False, True, False]


def test_an_aimed_camera_is_upright():
    camera = pinhole("a", 641, 481, 90).aimed((2, 0, 1), (0, 0, 1))
    np.testing.assert_allclose(camera.position, [2, 0, 1], atol=1e-12)
    np.testing.assert_allclose(
        camera.project([[0, 0, 1], [0, 2, 1], [0, 0, 2]]), [[320, 240], [640.5, 240], [320, 79.75]]
    )


def test_a_resized_stream_projects_where_opencv_resizes_to():
    camera = posed("plumb_bob")
    image = np.zeros((720, 1280), np.float32)
    image[200:204, 900:904] = 1
    point = camera.position + camera.rays([901.5, 201.5])
    small = cv2.resize(image, (320, 180), interpolation=cv2.INTER_AREA)
    np.testing.assert_allclose(
        camera.for_stream(320, 180).project(point), cv2.minMaxLoc(small)[3], atol=1e-3
    )


def test_a_sliver_is_cropping_and_another_shape_is_refused():
    camera = posed("ideal")
    cropped = camera.for_stream(1272, 720)
    assert (cropped.width, cropped.matrix.tolist()) == (1272, MATRIX.tolist())
    with pytest.raises(InputError, match="1280 × 720 but its images are 640 × 480"):
        camera.for_stream(640, 480)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"matrix": np.zeros((3, 3))}, "uncalibrated"),
        ({"matrix": [1, 2]}, "3 × 3"),
        ({"translation": [0, np.nan, 0]}, "not finite"),
        ({"rotation": np.diag([1, 1, -1])}, "not a rotation"),
        ({"rotation": 2 * np.eye(3)}, "not a rotation"),
        ({"distortion": np.ones(12)}, "lens model"),
        ({"width": 0}, "size"),
    ],
)
def test_impossible_cameras_are_refused(change, cause):
    with pytest.raises(InputError, match=f"camera a: .*{cause}"):
        replace(posed("ideal"), **change)
