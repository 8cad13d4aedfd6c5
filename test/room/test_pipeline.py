"""The whole room pipeline, on a simulated party that no model has seen."""

import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from room_tools import filmed_party, party_model, ring_rig, slow_party

from headwise.errors import InputError
from headwise.evaluation.room_scores import score_room
from headwise.geometry.rig import Rig
from headwise.records import Frame, FrameSet
from headwise.room.pipeline import RoomPipeline
from headwise.room.settings import TrackerSettings
from headwise.training.pan import train_from_simulation


def run(frame_sets, **settings):
    pipeline = RoomPipeline(filmed_party()[0].rig, party_model(), TrackerSettings(**settings))
    return [pipeline.step(frame_set) for frame_set in frame_sets]


def keeping(frame_set, names):
    return replace(frame_set, frames=tuple(f for f in frame_set.frames if f.camera in names))


def blanked(frame_set):
    frames = (replace(frame, image=np.full_like(frame.image, 90)) for frame in frame_set.frames)
    return replace(frame_set, frames=tuple(frames))


def test_six_people_are_tracked_and_their_pans_read():
    _, frame_sets, truth = filmed_party()
    scores = score_room(run(frame_sets), truth)
    assert scores.mota >= 0.9
    assert scores.median_head_error_m <= 0.02
    assert scores.class_accuracy >= 0.85
    assert scores.mean_pan_error_deg <= 6
    assert scores.mean_tilt_error_deg <= 6


def test_the_contour_fit_can_replace_the_descriptors():
    _, frame_sets, truth = filmed_party()
    scores = score_room(run(frame_sets, head_fit="contour"), truth)
    assert scores.mota >= 0.8
    assert scores.median_head_error_m <= 0.04


def test_a_looping_recording_repeats_its_poses_under_new_ids():
    frame_sets = filmed_party()[1][:6]
    results = run(frame_sets + frame_sets)
    first, second = results[5].rows, results[11].rows
    assert not set(first["id"]) & set(second["id"])
    for name in ("x", "y", "z", "pan"):
        np.testing.assert_array_equal(first[name], second[name])


def test_people_who_were_seen_are_followed_with_one_camera_left():
    _, frame_sets, truth = filmed_party()
    results = run([*frame_sets[:5], *(keeping(s, ["cam1"]) for s in frame_sets[5:20])])
    scores = score_room(results[5:], truth[5:20])
    assert scores.misses < 0.3 * scores.truths  # one camera does not see everybody
    assert scores.mean_pan_error_deg <= 14


def test_tracks_end_when_the_picture_empties_and_return_with_their_ids():
    _, frame_sets, truth = filmed_party()
    results = run([*frame_sets[:10], *map(blanked, frame_sets[10:19]), *frame_sets[19:]])
    assert not len(results[18].rows)
    assert set(results[-1].rows["id"]) == set(results[9].rows["id"])
    assert score_room(results, truth).switches == 0


def test_an_unseen_head_keeps_its_pan_with_less_confidence():
    frame_sets = filmed_party()[1]
    *_, seen, unseen = run([*frame_sets[:5], keeping(frame_sets[5], [])])
    np.testing.assert_allclose(unseen.rows["pan"], seen.rows["pan"], atol=1e-6)
    assert np.all(unseen.rows["confidence"] < seen.rows["confidence"])
    assert not unseen.rows["views"].any()


def test_an_empty_room_has_no_tracks():
    party = slow_party(seed=31, people=0, seconds=1.5)
    pipeline = RoomPipeline(party.rig, party_model())
    assert not any(len(pipeline.step(frame_set).rows) for frame_set, _ in party)


@pytest.mark.parametrize("cameras", [2, 8])
def test_any_number_of_cameras(cameras):
    rig = Rig(tuple(camera.for_stream(960, 540) for camera in ring_rig(cameras, 3.0).cameras))
    frame_sets, truth = zip(*slow_party(seed=32, people=2, seconds=1.5, rig=rig), strict=True)
    pipeline = RoomPipeline(rig, train_from_simulation(rig, samples_per_class=1))
    scores = score_room(map(pipeline.step, frame_sets), truth)
    assert scores.mota >= 0.8
    assert scores.mean_pan_error_deg <= 10


@pytest.mark.parametrize(
    ("frame", "cause"),
    [
        (Frame("door", 0, np.zeros((720, 1280, 3), np.uint8)), "door is not in the rig"),
        (Frame("cam1", 0, np.zeros((720, 1280), np.uint8)), "convert it to 8-bit"),
        (Frame("cam1", 0, np.zeros((480, 640, 3), np.uint8)), "1280 × 720 but its images are 640"),
    ],
)
def test_a_frame_that_does_not_fit_is_refused_by_name(frame, cause):
    with pytest.raises(InputError, match=cause):
        run([FrameSet(0, (frame,))])


WARMED = """
import gc, sys
import numba
from room_tools import ring_rig, slow_party
from headwise.room.pipeline import warm_up
from headwise.room.tracker import HeadTracker
from headwise.geometry.rig import Rig

def variants():
    compiled = [o for o in gc.get_objects() if isinstance(o, numba.core.dispatcher.Dispatcher)]
    return {(f.__name__, str(signature)) for f in compiled for signature in f.signatures}

rig = Rig(tuple(camera.for_stream(640, 360) for camera in ring_rig(3, 2.6).cameras))
frame_sets = [frame_set for frame_set, _ in slow_party(seed=32, people=3, seconds=0.6, rig=rig)]
warm_up(rig)
before, tracker = variants(), HeadTracker(rig)
assert sum(len(tracker.step(frame_set).rows) for frame_set in frame_sets)
sys.exit(str(variants() - before) if variants() - before else 0)
"""


def test_warming_up_leaves_nothing_to_compile_when_people_come():
    folder = Path(__file__).parents[1]
    subprocess.run([sys.executable, "-c", WARMED], cwd=folder, check=True)
