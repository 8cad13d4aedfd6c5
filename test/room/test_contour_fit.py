import cv2
import numpy as np
import pytest
from room_tools import filmed_party, ring_rig

from headwise.records import positions
from headwise.room.contour_fit import SPHERE_RADIUS_M, fit_sphere
from headwise.room.views import ViewMatcher
from headwise.vision.sightings import View


@pytest.mark.parametrize("seed", range(4))
def test_the_fit_finds_a_drawn_ball(seed):
    rng = np.random.default_rng(seed)
    centre, views = np.array([*rng.uniform(-0.5, 0.5, 2), 1.5]), []
    for camera in ring_rig(3).cameras:
        image = rng.integers(100, 130, (720, 1280, 3), dtype=np.uint8)
        radius = camera.focal_px * SPHERE_RADIUS_M / np.linalg.norm(centre - camera.position)
        middle = np.rint(16 * camera.project(centre)).astype(int).tolist()
        cv2.circle(image, middle, round(16 * radius), (40, 60, 200), -1, cv2.LINE_AA, 4)
        views.append(View(camera, image))
    guess = centre + rng.uniform(-1, 1, 3) * (0.13, 0.13, 0.08)
    assert np.linalg.norm(fit_sphere(views, guess) - centre) < 0.015


def test_coarse_to_fine_finds_what_the_exhaustive_search_finds():
    party, frame_sets, truth = filmed_party()
    gaps, errors = [], []
    for frame_set, people in zip(frame_sets[::10], truth[::10], strict=True):
        for head in positions(people.rows[people.rows["views"] >= 3]):
            views = [v for v in ViewMatcher(party.rig)(frame_set).values() if v.camera.sees(head)]
            guess = head + np.array([0.07, -0.05, 0.04])
            fitted = fit_sphere(views, guess)
            gaps.append(np.linalg.norm(fitted - fit_sphere(views, guess, exhaustive=True)))
            errors.append(np.linalg.norm(fitted - head))
    assert np.mean(np.array(gaps) < 0.015) >= 0.85
    assert np.median(errors) < 0.04
