"""Self-teaching on a short party under coloured light."""

from dataclasses import replace
from functools import cache

import cv2
import numpy as np
import pytest
from room_tools import filmed_party, party_model

from headwise.errors import InputError
from headwise.evaluation.room_scores import score_room
from headwise.geometry.angles import direction
from headwise.room.pan_model import PanModel
from headwise.room.pipeline import RoomPipeline
from headwise.room.tables import head_type
from headwise.training import retouching, watching
from headwise.training.self_teaching import learn_from, teach
from headwise.training.weak_labels import weak_labels

STAGE_LIGHT = np.array([(0.15, 0.1, 0.9), (0.1, 0.25, 0.0), (0.9, 0.3, 0.0)])


@pytest.fixture(autouse=True)
def hurried(monkeypatch):
    monkeypatch.setattr(retouching, "_ROUNDS", 3)
    monkeypatch.setattr(retouching, "_BATCH", 32)


def lit(frame_sets):
    for each in frame_sets:
        frames = (replace(f, image=cv2.transform(f.image, STAGE_LIGHT)) for f in each.frames)
        yield replace(each, frames=tuple(frames))


@cache
def plainly_watched():
    party, frame_sets, _ = filmed_party()
    return watching.watch(party.rig, {}, frame_sets)


def test_a_label_comes_from_other_views_and_walks_but_never_from_the_view_itself():
    rows = np.zeros(3, head_type(2))
    rows["facing"], rows["facing_spread"] = direction([2.0, 0.5]).ravel(), 0.1
    rows["visibility"] = [(1, 1), (1, 0), (1, 0)]
    rows["vy"][1] = 1.0
    np.testing.assert_allclose(weak_labels(rows, 0), [0.5, np.pi / 2, np.nan], atol=1e-5)


def test_a_room_learns_its_light_and_the_saved_model_tracks_with_the_lesson(tmp_path):
    party, frame_sets, truth = filmed_party()
    lesson = teach(party.rig, party_model(), lit(frame_sets))
    lesson.model.save(tmp_path / "model.npz")
    before, after = (
        score_room(map(RoomPipeline(party.rig, model).step, lit(frame_sets[25:])), truth[25:])
        for model in (party_model(), PanModel.load(tmp_path / "model.npz"))
    )
    assert lesson.is_kept
    assert after.mean_pan_error_deg < 0.9 * before.mean_pan_error_deg


def test_the_old_model_stays_if_the_lesson_does_not_hold_later():
    watched = plainly_watched()
    crops, cut = watched.crops.copy(), round(0.7 * len(watched.rows))
    crops[:cut] = crops[:cut, ..., [1, 2, 0]]
    lesson = learn_from(replace(watched, crops=crops), party_model())
    assert not lesson.is_kept
    assert lesson.model is party_model()


def test_a_long_recording_is_thinned_over_its_whole_length(monkeypatch):
    party, frame_sets, _ = filmed_party()
    whole = plainly_watched().rows
    monkeypatch.setattr(watching, "_MOST_HEADS", 40)
    thinned = watching.watch(party.rig, {}, frame_sets).rows
    places = np.flatnonzero(np.isin(whole["x"], thinned["x"])) / len(whole)
    assert 15 < len(thinned) <= 40
    assert places.min() < 0.2 < 0.7 < places.max()


def test_too_little_footage_is_refused():
    party, frame_sets, _ = filmed_party()
    with pytest.raises(InputError, match=r"has [1-9]\d views of heads"):
        teach(party.rig, party_model(), frame_sets[:6])
