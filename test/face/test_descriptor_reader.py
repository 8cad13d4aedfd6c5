import math

import numpy as np
import pytest
from face_scenes import LENS, camera_before, picture, standing
from shared_data import real_data

from headwise.face import descriptor_reader
from headwise.face.descriptor_reader import DescriptorReader
from headwise.face.pipeline import FacePipeline
from headwise.face.readings import covers
from headwise.formats.pointing04 import HELD_OUT_PEOPLE, read_pointing04
from headwise.formats.stills import read_still
from headwise.geometry.camera import pinhole
from headwise.records import Frame, positions
from headwise.training.face_portraits import simulated_portraits
from headwise.vision.sightings import View

HEAD = np.array([0.0, 0.0, 1.5])


def view_of(*figures):
    return View(LENS, picture(camera_before(), *figures))


def test_a_mirrored_picture_gives_the_mirrored_reading():
    reader, view = DescriptorReader(0.0), view_of(standing(35))
    (plain,) = reader(view, HEAD[None])
    (mirrored,) = reader(View(LENS, view.image[:, ::-1].copy()), HEAD[None])
    assert mirrored.facing == pytest.approx(plain.facing * (-1, 1, 1), abs=0.01)


def test_a_glance_follows_a_small_move_and_gives_up_on_a_large_one():
    reader = DescriptorReader(0.0)
    (last,) = reader(view_of(standing(20)), HEAD[None])
    moved = view_of(standing(28, y=0.015))
    glance, (full,) = reader.glance(moved, last.head, last), reader(moved, last.head[None])
    assert glance.head[0] - last.head[0] == pytest.approx(0.015, abs=0.007)
    turned = np.degrees(glance.scores["network_yaw"] - last.scores["network_yaw"])
    assert turned == pytest.approx(8, abs=4)
    assert glance.facing == pytest.approx(full.facing, abs=0.05)
    for view in (view_of(standing(60)), view_of(standing(20, y=0.08)), view_of()):
        assert reader.glance(view, last.head, last) is None


def test_faces_of_the_darkest_skin_are_found():
    found = []
    for p in simulated_portraits(np.random.default_rng(5), 12, math.pi / 2, skin_tone=1.0):
        rows = FacePipeline(p.camera).step(Frame("portrait", 0, p.image)).rows
        found.append(covers(p.head[None], positions(rows)).any())
    assert np.mean(found) >= 0.94


def test_intervals_allow_for_a_real_strangers_own_offset():
    camera, spreads = pinhole("still", 384, 288, 60), []
    for p in read_pointing04(real_data("pointing04")):
        if p.person in HELD_OUT_PEOPLE and p.tilt_deg == 0 and abs(p.yaw_deg) == 30:
            rows = FacePipeline(camera).step(Frame("still", 0, read_still(p.path))).rows
            spreads += rows["yaw_spread"].tolist()
    drawn = FacePipeline(LENS).step(Frame("drone", 0, view_of(standing(30)).image)).rows
    assert np.median(spreads) > max(np.radians(6), 1.3 * drawn["yaw_spread"][0])


def test_a_weights_folder_without_a_close_up_still_works(tmp_path, monkeypatch):
    monkeypatch.setattr(descriptor_reader, "WEIGHTS", tmp_path)
    (reading,) = DescriptorReader(0.0)(view_of(standing()), HEAD[None])
    assert reading.presence > 0.9
