import numpy as np
import pytest
from room_tools import filmed_party, ring_rig, slow_party

from headwise.errors import InputError
from headwise.geometry.angles import pan_class
from headwise.geometry.rig import Rig
from headwise.records import positions
from headwise.simulation.party import Party
from headwise.vision.network import HEAD_WIDTH_M

SMALL_RIG = Rig(tuple(camera.for_stream(320, 180) for camera in ring_rig(2).cameras))


def first_image(seed):
    return next(iter(Party(seed, 2, 0.1, rig=SMALL_RIG)))[0].frames[0].image


def test_a_seed_decides_every_pixel():
    np.testing.assert_array_equal(first_image(3), first_image(3))
    assert np.mean(first_image(3) != first_image(4)) > 0.5


def test_default_scenes_are_no_gift():
    party, _, truth = filmed_party()
    heads = np.concatenate([positions(table.rows) for table in truth])
    widths = [
        c.focal_px * HEAD_WIDTH_M / np.linalg.norm(heads - c.position, axis=1)
        for c in party.rig.cameras
    ]
    assert 13 < np.percentile(widths, 2) < np.percentile(widths, 98) < 55
    assert np.mean([table.rows["views"] for table in truth]) < 0.92 * len(party.rig.cameras)

    stories = (slow_party(seed, 6, 12).moments() for seed in range(4))
    postures = [posture for story in stories for moment in story for posture in moment.postures]
    assert 26 < np.degrees(np.std([p.head_pan - p.body_pan for p in postures])) < 36
    assert np.bincount(pan_class([p.head_pan for p in postures])).min() > 0.04 * len(postures)
    assert any(posture.hip[0] > 1.4 for posture in postures)  # somebody sits


def test_hard_scenes_have_calibration_errors_free_clocks_and_lost_frames():
    party = slow_party(5, 1, 6, hard=True, rig=SMALL_RIG)
    for given, true in zip(party.rig.cameras, SMALL_RIG.cameras, strict=True):
        assert np.linalg.norm(given.position - true.position) == pytest.approx(0.02)
        turn = np.arccos((np.trace(given.rotation @ true.rotation.T) - 1) / 2)
        assert np.degrees(turn) == pytest.approx(0.5)
    frames = [(frame.stamp_ns, s.stamp_ns) for s, _ in party for frame in s.frames]
    assert 0.8 < len(frames) / (2 * len(party)) < 0.98
    assert all(own > of_set for own, of_set in frames)


def test_a_party_beyond_the_limits_is_refused():
    with pytest.raises(InputError, match="0 to 40 people"):
        Party(0, 1000, 1)
