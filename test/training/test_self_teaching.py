"""Self-teaching, on made-up features whose fault is known."""

import numpy as np
import pytest
from room_tools import filmed_party, party_model

from headwise.errors import InputError
from headwise.geometry.angles import direction, pan_and_tilt, separation
from headwise.room.pan_model import PanModel
from headwise.room.tables import feature_type
from headwise.training import self_teaching
from headwise.training.weak_labels import weak_labels


def bearings():
    return pan_and_tilt(filmed_party()[0].rig.positions)[0]


def heads(pans, rear_bias=0.0, seed=0):
    """Heads in the middle of the room. Views of their backs read `rear_bias` too far left."""
    rng, rows = np.random.default_rng(seed), np.zeros(len(pans), feature_type(4))
    relative = pans[:, None] - bearings()
    is_rear = np.cos(relative) < 0.5
    read = pans[:, None] + rear_bias * is_rear + rng.normal(0, 0.03, relative.shape)
    rows["id"], rows["z"] = np.arange(len(pans)), 1.6
    rows["visibility"], rows["facing_spread"] = 1, np.where(is_rear, 0.4, 0.24)
    rows["facing"] = direction(read).reshape(len(pans), -1)
    rows["descriptor"][:, 0::32], rows["descriptor"][:, 1::32] = np.cos(relative), np.sin(relative)
    return rows


def lesson_from(rows, monkeypatch):
    monkeypatch.setattr(self_teaching, "_watch", lambda *_: rows)
    return self_teaching.teach(filmed_party()[0].rig, party_model(), [])


def test_a_clear_face_or_a_walk_gives_a_label_and_a_contradiction_gives_none():
    rows = heads(np.full(4, bearings()[0]))
    rows["visibility"][1:3, 0] = 0
    rows["visibility"][:, [1, 3]] = 0
    rows["vy"][2] = 1.0
    rows["vx"][3], rows["vy"][3] = -direction(bearings()[0])[:2]
    labels = weak_labels(filmed_party()[0].rig, rows)
    assert (labels.precisions > 0).tolist() == [True, False, True, False]
    assert labels.pans[[0, 2]] == pytest.approx([bearings()[0], np.pi / 2], abs=0.1)


def test_faces_correct_the_views_from_behind_and_the_lesson_is_saved(monkeypatch, tmp_path):
    pans = np.random.default_rng(1).uniform(-np.pi, np.pi, 600)
    lesson = lesson_from(heads(pans[:400], rear_bias=0.4), monkeypatch)
    lesson.model.save(tmp_path / "model.npz")
    before, after = (
        separation(model.estimate(heads(pans[400:], 0.4, seed=2)).pans, pans[400:]).mean()
        for model in (party_model(), PanModel.load(tmp_path / "model.npz"))
    )
    assert lesson.is_kept
    assert after < 0.8 * before


def test_a_head_that_one_view_sees_clearly_is_left_alone(monkeypatch):
    rows = heads(np.random.default_rng(1).uniform(-np.pi, np.pi, 400), rear_bias=0.4)
    taught = lesson_from(rows, monkeypatch).model
    rows["facing_spread"][:, 0] = 0.1
    assert separation(taught.estimate(rows).pans, party_model().estimate(rows).pans).max() < 1e-4


def test_the_old_model_stays_if_the_new_one_validates_worse(monkeypatch):
    pans = np.random.default_rng(1).uniform(-np.pi, np.pi, 400)
    lesson = lesson_from(np.concatenate([heads(pans[:300], 0.4), heads(pans[300:])]), monkeypatch)
    assert not lesson.is_kept
    assert lesson.model is party_model()


def test_footage_is_watched_and_too_little_is_refused():
    party, frame_sets, _ = filmed_party()
    with pytest.raises(InputError, match=r"shows [1-9]\d clear faces and walks"):
        self_teaching.teach(party.rig, party_model(), frame_sets[:12])
