from dataclasses import replace

import numpy as np
import pytest
from room_tools import filmed_party, party_model, ring_rig

from headwise.errors import InputError
from headwise.geometry.angles import separation
from headwise.progress import silent
from headwise.records import Table
from headwise.training import pan
from headwise.training.pan_samples import recorded_samples, simulated_samples


def mean_error_deg(model, samples):
    pans = model.estimate(samples.rows).pans
    return np.degrees(separation(pans, samples.pans).mean())


def relabelled(truth, **changes):
    tables = [Table(table.stamp_ns, table.rows.copy()) for table in truth]
    for table in tables:
        for name, change in changes.items():
            table.rows[name] = change(table.rows[name])
    return tables


def test_each_kind_of_features_beats_the_one_before_on_other_people():
    rig = ring_rig()
    training, test = (
        simulated_samples(rig, count, seed, silent) for count, seed in ((6, 0), (2, 1))
    )
    models = [pan.train_on(rig, training, kind) for kind in ("hog", "colour", "descriptor")]
    hog, colour, descriptor = (mean_error_deg(model, test) for model in models)
    assert descriptor < 8 < colour < hog < 60  # guessing gives 90
    pans, doubts, _ = models[2].estimate(test.rows)
    assert 0.85 <= np.mean(separation(pans, test.pans) <= models[2].interval(doubts)) <= 0.95


def test_a_recording_teaches_its_own_labels():
    party, frame_sets, truth = filmed_party()
    labels = relabelled(truth, pan=lambda pans: pans + 0.4)
    model = pan.train_from_recording(party.rig, frame_sets[::2], labels[::2])
    others = recorded_samples(party.rig, frame_sets[1::2], labels[1::2], silent)
    assert mean_error_deg(model, others) < 0.5 * mean_error_deg(party_model(), others)


def test_labels_on_another_clock_or_in_other_units_are_refused():
    party, frame_sets, truth = filmed_party()
    late = [replace(table, stamp_ns=table.stamp_ns + 10**12) for table in truth]
    with pytest.raises(InputError, match="no label has the time of a frame"):
        pan.train_from_recording(party.rig, frame_sets, late)
    with pytest.raises(InputError, match="give head centres in metres"):
        pan.train_from_recording(party.rig, frame_sets, relabelled(truth, z=lambda z: 100 * z))


def test_the_cache_trains_once_and_replaces_a_damaged_file(tmp_path, monkeypatch):
    trained = []
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    monkeypatch.setattr(
        pan, "train_from_simulation", lambda *_, **__: trained.append(1) or party_model()
    )
    rig = filmed_party()[0].rig
    pan.cached_model(rig)
    pan.cached_model(rig).check_rig(rig)
    assert len(trained) == 1
    next(tmp_path.glob("headwise/*.npz")).write_bytes(b"cut short")
    pan.cached_model(rig)
    assert len(trained) == 2
