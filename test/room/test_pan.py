"""Fusing views, filtering on the circle, and the model's file."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from room_tools import filmed_party, party_model

from headwise.errors import InputError
from headwise.geometry.angles import direction, pan_and_tilt
from headwise.geometry.rig import Rig
from headwise.records import Table
from headwise.room.classifier import PanClassifier
from headwise.room.consensus import consensus
from headwise.room.pan_model import PanModel
from headwise.room.tables import feature_type

DATA = Path(__file__).parent / "data"


def head(*views):
    """One head's features from each view's pan and spread in degrees."""
    rows = np.zeros(1, feature_type(4))
    pans, spreads = np.radians(views).T
    rows["id"], rows["z"], rows["visibility"][0, : len(views)] = 1, 1.6, 1
    rows["facing"][0, : 3 * len(views)] = direction(pans).ravel()
    rows["facing_spread"][0, : len(views)] = spreads
    return rows


def fused_deg(*views):
    return np.degrees(pan_and_tilt(consensus(head(*views)).facing)[0][0])


def test_views_are_fused_on_the_circle():
    assert fused_deg((359, 8), (1, 8)) == pytest.approx(0, abs=1e-4)


def test_a_sure_view_outweighs_an_unsure_one_and_a_majority_outvotes_a_dissenter():
    assert fused_deg((0, 5), (10, 15)) == pytest.approx(1, abs=0.2)
    assert fused_deg((0, 10), (4, 10), (110, 10)) == pytest.approx(2, abs=2)


def test_doubt_grows_as_views_are_lost_or_disagree():
    views = ([(0, 9)] * 4, [(0, 9)] * 2, [(0, 9)], [(0, 9), (60, 9)])
    assert np.all(np.diff([consensus(head(*each)).spread[0] for each in views]) > 0)


def test_a_model_that_version_0_1_0_taught_gives_its_old_answers_even_once_saved_again(tmp_path):
    """That version wrote both files."""
    PanModel.load(DATA / "taught-0.1.0.npz").save(tmp_path / "model.npz")
    with np.load(DATA / "taught-0.1.0-answers.npz") as old:
        for path in (DATA / "taught-0.1.0.npz", tmp_path / "model.npz"):
            for name, values in PanModel.load(path).estimate(old["rows"])._asdict().items():
                np.testing.assert_allclose(values, old[name], atol=1e-4)


def test_a_saved_model_gives_the_same_pans(tmp_path):
    party_model().save(tmp_path / "model.npz")
    rows = head((40, 6), (50, 12))
    loaded = PanModel.load(tmp_path / "model.npz")
    ours, theirs = (PanClassifier(m).step(Table(0, rows)).rows for m in (loaded, party_model()))
    np.testing.assert_array_equal(ours, theirs)


def test_a_truncated_model_is_refused(tmp_path):
    path = tmp_path / "model.npz"
    party_model().save(path)
    path.write_bytes(path.read_bytes()[:-200])
    with pytest.raises(InputError, match="damaged"):
        PanModel.load(path)


def test_a_model_takes_its_rig_at_any_size_and_no_other():
    first, *others = filmed_party()[0].rig.cameras
    party_model().check_rig(Rig((first.for_stream(640, 360), *others)))
    moved = replace(first, translation=first.translation + np.array([0, 0.5, 0]))
    with pytest.raises(InputError, match=r"another rig: its cam1 is 0\.50 m"):
        party_model().check_rig(Rig((moved, *others)))
    with pytest.raises(InputError, match="for the cameras cam1, cam2, cam3, cam4, not cam2"):
        party_model().check_rig(Rig(tuple(others)))
