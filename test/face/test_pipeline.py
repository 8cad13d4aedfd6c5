from dataclasses import replace

import numpy as np
import pytest
from face_scenes import LENS, camera_before, frame, picture, standing, true_yaw_deg

from headwise.face.pipeline import FacePipeline, warm_up
from headwise.face.settings import FaceSettings
from headwise.face.tables import face_directions
from headwise.geometry.camera import pinhole
from headwise.records import positions

WIDE = pinhole("wide", 640, 360, 80)


def only_face(camera, figure, **settings):
    pipeline = FacePipeline(camera, settings=FaceSettings(**settings))
    rows = pipeline.step(frame(picture(camera, figure))).rows
    assert len(rows) == 1
    return rows


@pytest.mark.parametrize(("features", "within_deg"), [("descriptor", 12), ("haar", 25)])
@pytest.mark.parametrize(("pan_deg", "y"), [(0, 0), (45, 0), (-45, 0), (0, 0.65)])
def test_yaw_is_from_the_line_to_the_camera(features, within_deg, pan_deg, y):
    camera, figure = camera_before(), standing(pan_deg, y)
    (row,) = only_face(camera, figure, features=features)
    expected = true_yaw_deg(camera, figure, pan_deg)
    assert np.degrees(row["yaw"]) == pytest.approx(expected, abs=within_deg)
    assert 0 < row["confidence"] <= 1


@pytest.mark.parametrize("tilt_deg", [-22, 22])
def test_tilt_is_positive_upwards(tilt_deg):
    (row,) = only_face(camera_before(), standing(tilt_deg=tilt_deg))
    assert np.degrees(row["tilt"]) == pytest.approx(tilt_deg, abs=10)


@pytest.mark.parametrize(("features", "within"), [("descriptor", 0.1), ("haar", 0.18)])
@pytest.mark.parametrize(
    ("lens", "distance", "turn_deg"),
    [
        (pinhole("long", 640, 360, 20), 4.0, 0),
        (WIDE, 1.2, 33),
        (replace(WIDE, distortion=np.array([-0.3, 0.08, 0, 0])), 1.2, 38),
        (replace(WIDE, distortion=np.zeros(4), fisheye=True), 1.2, 40),
    ],
)
def test_position_holds_for_any_lens(features, within, lens, distance, turn_deg):
    camera, figure = camera_before(distance, turn_deg, lens=lens), standing()
    rows = only_face(camera, figure, features=features)
    head = camera.rotation @ figure.head_centre + camera.translation
    assert np.linalg.norm(positions(rows)[0] - head) < within * distance
    assert rows["distance"][0] == pytest.approx(np.linalg.norm(positions(rows)), rel=1e-5)


@pytest.mark.parametrize("roll_deg", [90, -90, 180])
def test_a_camera_on_its_side_gives_the_same_world_direction(roll_deg):
    camera = camera_before(roll_deg=roll_deg)
    right, down = camera.project([(0, 0, 1.7)])[0] - camera.project([(0, 0, 1.5)])[0]
    rows = only_face(camera, standing(40), camera_roll=np.degrees(np.arctan2(right, -down)))
    assert np.degrees(rows["yaw"][0]) == pytest.approx(40, abs=12)
    world = face_directions(rows)[0] @ camera.rotation
    assert world @ (np.cos(np.radians(40)), np.sin(np.radians(40)), 0) > np.cos(np.radians(15))


def test_nobody_gives_an_empty_table_with_the_stamp():
    warm_up()
    states = FacePipeline(LENS).step(frame(picture(camera_before()), 3.0))
    assert (states.stamp_ns, len(states.rows)) == (3 * 10**9, 0)
