import numpy as np
import pytest
from face_scenes import LENS, camera_before, frame, picture, standing

from headwise.errors import InputError
from headwise.face.settings import FaceTrackerSettings
from headwise.face.tracker import FaceTracker

HAAR = FaceTrackerSettings(features="haar")


def follow(images, rate=30, settings=None):
    tracker = FaceTracker(LENS, settings)
    return [tracker.step(frame(image, n / rate)).rows for n, image in enumerate(images)]


def ids_from_left(rows):
    return rows["id"][np.argsort(rows["u"])].tolist()


@pytest.mark.parametrize("settings", [None, HAAR, FaceTrackerSettings("haar", search="haar")])
def test_the_box_is_on_the_face(settings):
    camera, figure = camera_before(turn_deg=10), standing()
    ((row,),) = follow([picture(camera, figure)], settings=settings)
    nose = camera.project(figure.head_centre + np.array([0.08, 0, -0.02]))
    assert np.hypot(row["u"] - nose[0], row["v"] - nose[1]) < 0.3 * row["width"]
    assert row["width"] == pytest.approx(0.15 * LENS.focal_px / 1.45, rel=0.25)


def test_mirroring_swaps_the_profile_scores():
    image = picture(camera_before(), standing(pan_deg=50))
    ((plain,),), ((mirrored,),) = (follow([i], settings=HAAR) for i in (image, image[:, ::-1]))
    assert plain["Sl"] > 5 + plain["Sr"]
    assert mirrored["Sr"] > 5 + mirrored["Sl"]
    assert mirrored["d"] == pytest.approx(plain["d"], rel=0.25)


@pytest.mark.parametrize("settings", [None, HAAR])
def test_the_back_of_a_head_is_no_face(settings):
    assert not len(follow([picture(camera_before(), standing(180))], settings=settings)[0])


def test_turning_away_and_back_keeps_the_id():
    front, back = (picture(camera_before(), standing(pan)) for pan in (0, 180))
    tables = follow([front] * 3 + [back] * 3 + [front], rate=5)
    assert [rows["id"].tolist() for rows in tables] == [[1]] * 3 + [[]] * 3 + [[1]]


@pytest.mark.parametrize("turn_deg", [5, 12, -15])
def test_two_faces_keep_their_ids_through_a_jolt(turn_deg):
    # At 12°, each face lands about where the other was.
    people = standing(y=-0.22), standing(y=0.22, seed=1)
    before, after = (picture(camera_before(2.0, turn), *people) for turn in (0, turn_deg))
    tables = follow([before] * 3 + [after] * 2)
    assert len(tables[0]) == 2
    assert [ids_from_left(rows) for rows in tables] == [ids_from_left(tables[0])] * 5


@pytest.mark.parametrize(("rate", "last_id"), [(30, 1), (2, 2)])
def test_memory_is_in_seconds_and_no_row_is_stale(rate, last_id):
    seen, empty = picture(camera_before(), standing()), picture(camera_before())
    tables = follow([seen] + [empty] * 6 + [seen], rate)
    assert [rows["id"].tolist() for rows in tables] == [[1]] + [[]] * 6 + [[last_id]]


def test_a_new_face_is_found_within_half_a_second_of_stream_time():
    camera = camera_before(3.0, turn_deg=20)
    tables = follow([picture(camera)] * 4 + [picture(camera, standing())] * 15)
    assert tables[-1]["id"].tolist() == [1]


def test_time_running_backwards_starts_afresh():
    tracker, image = FaceTracker(LENS), picture(camera_before(), standing())
    ages = [tracker.step(frame(image, time)).rows["age"][0] for time in (5, 6, 2, 2.5)]
    assert ages == [0, 1, 0, 0.5]


def test_a_resized_stream_is_followed_and_other_images_are_refused():
    tracker, image = FaceTracker(LENS), picture(camera_before(), standing())
    whole, half = (tracker.step(frame(i)).rows for i in (image, image[::2, ::2]))
    assert half["z"] == pytest.approx(whole["z"], rel=0.1)
    with pytest.raises(InputError, match="calibrated at 640 × 360"):
        tracker.step(frame(image[:100]))
    with pytest.raises(InputError, match="8-bit"):
        tracker.step(frame(image[..., 0]))
