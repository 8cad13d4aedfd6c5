"""Pose2Sim's balancing man, against its own triangulation."""

from dataclasses import replace

import cv2
import numpy as np
import pytest
from shared_data import real_data

from headwise.cli.footage import open_room
from headwise.evaluation.pose2sim import reference_heads, score_reference
from headwise.geometry.angles import orientation
from headwise.geometry.rig import Rig
from headwise.records import Frame, FrameSet
from headwise.room.pipeline import RoomPipeline
from headwise.training.pan import train_from_simulation


@pytest.fixture(scope="module")
def clip():
    folder = real_data("pose2sim")
    return *open_room(folder / "videos", folder / "Calib_qualisys.toml"), *reference_heads(folder)


def check(rig, frame_sets, centres, pans):
    pipeline = RoomPipeline(rig, train_from_simulation(rig, samples_per_class=2))
    results = [pipeline.step(frame_set) for frame_set in frame_sets]
    scores = score_reference(results, centres, pans)
    assert scores.frames_followed >= 90
    assert scores.median_error_m <= 0.1
    assert scores.share_within_45_deg >= 0.8
    assert scores.median_pan_error_deg <= 20
    assert len({id for table in results for id in table.rows["id"]}) <= 2  # he and a bystander


def test_the_man_is_followed_and_his_pan_read(clip):
    recording, rig, centres, pans = clip
    check(rig, recording, centres, pans)


def test_so_he_is_when_small_backwards_and_in_another_frame(clip):
    recording, rig, centres, pans = clip
    turn, shift = orientation(2.0), np.array([5.0, -3.0, 0.4])
    cameras = []
    for camera in rig.cameras:
        rotation = camera.rotation @ turn.T
        moved = replace(
            camera, rotation=rotation, translation=camera.translation - rotation @ shift
        )
        cameras.append(moved)

    def shrunk(frame):
        return cv2.resize(frame.image, None, fx=0.4, fy=0.4, interpolation=cv2.INTER_AREA)

    small = [(s.stamp_ns, [shrunk(frame) for frame in s.frames]) for s in recording]
    backwards = [
        FrameSet(stamp, tuple(Frame(n, stamp, i) for n, i in zip(rig.names, images, strict=True)))
        for (stamp, _), (_, images) in zip(small, small[::-1], strict=True)
    ]
    check(Rig(tuple(cameras)), backwards, centres[::-1] @ turn.T + shift, pans[::-1] + 2.0)
