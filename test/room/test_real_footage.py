"""Pose2Sim's balancing man, against its own triangulation."""

import pytest
from shared_data import real_data

from headwise.evaluation.pose2sim import disguised, reference_heads, score_reference
from headwise.formats.room_footage import open_room
from headwise.room.pipeline import RoomPipeline
from headwise.training.pan import train_from_simulation


@pytest.fixture(scope="module")
def clip():
    folder = real_data("pose2sim")
    return *open_room(folder / "videos", folder / "Calib_qualisys.toml"), *reference_heads(folder)


def check(frame_sets, rig, centres, pans):
    pipeline = RoomPipeline(rig, train_from_simulation(rig, samples_per_class=2))
    results = [pipeline.step(frame_set) for frame_set in frame_sets]
    scores = score_reference(results, centres, pans)
    assert scores.frames_followed >= 90
    assert scores.median_error_m <= 0.1
    assert scores.share_within_45_deg >= 0.8
    assert scores.median_pan_error_deg <= 20
    assert len({id for table in results for id in table.rows["id"]}) <= 2  # he and a bystander


def test_the_man_is_followed_and_his_pan_read(clip):
    check(*clip)


def test_so_he_is_when_small_backwards_and_in_another_frame(clip):
    check(*disguised(*clip))
