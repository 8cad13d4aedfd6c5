from dataclasses import replace

import cv2
import numpy as np
import pytest

from headwise.geometry.camera import pinhole
from headwise.geometry.rig import UP
from headwise.geometry.sightlines import view_axes
from headwise.vision.crops import upright_crops
from headwise.vision.network import HEAD_WIDTH_M
from headwise.vision.sightings import guess_heads


def test_view_axes_by_hand():
    axes = view_axes(np.array([3.0, 0, 0]), np.zeros(3), UP)
    np.testing.assert_allclose(axes, [[0, 1, 0], [0, 0, 1], [1, 0, 0]], atol=1e-6)


def test_view_axes_from_straight_above_are_still_a_frame():
    axes = view_axes(np.array([0.0, 0, 3]), np.zeros(3), UP)
    np.testing.assert_allclose(axes @ axes.T, np.eye(3), atol=1e-9)


@pytest.mark.parametrize("roll_deg", [0, 25, 90, 180])
@pytest.mark.parametrize("distance", [1.2, 5.0])
def test_a_crop_is_upright_and_to_scale_through_any_roll_and_lens(roll_deg, distance):
    lens = replace(pinhole("a", 1280, 1280, 80), distortion=np.array([-0.25, 0.05, 0, 0, 0]))
    head = np.array([0.0, 0.0, 1.6])
    aim = head + distance * np.array([0, 0.35, 0.2])
    camera = lens.aimed((distance, 0, 1.6), aim, np.radians(roll_deg))
    marks = head + np.array([(0, 0, 0.1), (0, 0.1, 0)])  # above it, and to the camera's right
    rotation = cv2.Rodrigues(camera.rotation)[0]
    pixels = cv2.projectPoints(marks, rotation, camera.translation, lens.matrix, lens.distortion)[0]
    rows, columns = np.indices((1280, 1280))
    image = np.zeros((1280, 1280, 3), np.uint8)
    for channel, (u, v) in enumerate(pixels[:, 0]):
        image[..., channel] = 255 * np.exp(
            -((columns - u) ** 2 + (rows - v) ** 2) * distance**2 / 300
        )

    axes = view_axes(camera.position, head[None], UP)
    crop = upright_crops(image, camera, head[None], axes, 0.4, 40)[0].astype(float)

    found = [
        np.average(np.indices((40, 40)).reshape(2, -1), 1, crop[..., c].ravel()) for c in (0, 1)
    ]
    np.testing.assert_allclose(found, [(9.5, 19.5), (19.5, 29.5)], atol=0.3)


def test_a_point_behind_the_camera_gives_a_black_crop():
    camera, behind = pinhole("a", 64, 48, 60), np.array([[0.0, 0, -2]])
    axes = view_axes(camera.position, behind, np.array([0.0, -1, 0]))
    assert not upright_crops(
        np.full((48, 64, 3), 200, np.uint8), camera, behind, axes, 0.3, 8
    ).any()


def test_a_head_is_guessed_at_the_distance_that_its_width_implies():
    camera = pinhole("a", 1001, 1001, 90)
    width_px = camera.focal_px * HEAD_WIDTH_M / 4
    guess = guess_heads(camera, np.array([[500.0, 500.0]]), np.array([width_px]))
    np.testing.assert_allclose(guess, [[0, 0, 4]], atol=1e-3)
