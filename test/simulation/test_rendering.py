"""The truth must be where the pixels are."""

from dataclasses import replace

import numpy as np
import pytest

from headwise.geometry.angles import direction
from headwise.geometry.camera import pinhole
from headwise.simulation.backdrop import cast_backdrop
from headwise.simulation.furnishing import TEXTURE_PX, Room, Solid
from headwise.simulation.lighting import light_figure, random_light
from headwise.simulation.looks import HAIR_STYLES, HATS
from headwise.simulation.person import random_person
from headwise.simulation.raster import render
from headwise.simulation.skeleton import Bone, Posture

BARE = {"hair_style": "bald", "hat": "none", "glasses": False, "mask": False}
LENS = replace(pinhole("a", 640, 480, 70), distortion=np.array([-0.3, 0.08, 0, 0, 0]))


def figure(seed, posture, **looks):
    rng = np.random.default_rng(seed)
    return light_figure(random_person(rng, **looks), posture, random_light(rng))


@pytest.mark.parametrize(("pan", "tilt"), [(0, 0), (2, 0.4), (-1.2, -0.6)])
def test_the_nose_points_where_the_truth_says(pan, tilt):
    posed = figure(1, Posture(body_pan=pan + 0.5, head_pan=pan, head_tilt=tilt), **BARE)
    mesh = posed.mesh
    tip = np.argmax(np.where(mesh.bones[:, 0] == Bone.HEAD, mesh.points[:, 0], -1))
    assert posed.normals[tip] @ direction(pan, tilt) > 0.85
    assert (posed.points[tip] - posed.head_centre) @ direction(pan, tilt) == pytest.approx(
        0.115, abs=0.015
    )


def test_the_crown_is_drawn_where_it_projects_near_the_edge_of_a_bent_lens():
    posed = figure(2, Posture(), height_m=1.7, **BARE)
    camera = LENS.aimed((2, 0, 1.7), (0, 1.0, 1.7))
    rows, columns = np.nonzero(render(posed, camera).whole(camera)[..., 3] > 128)
    crown = camera.project((*posed.head_centre[:2], 1.7))
    assert (columns[rows == rows.min()].mean(), rows.min()) == pytest.approx(crown, abs=2)


@pytest.mark.parametrize("hat", HATS)
@pytest.mark.parametrize("hair_style", HAIR_STYLES)
def test_every_look_makes_a_sound_mesh_that_stands_on_the_floor(hair_style, hat):
    posed = figure(3, Posture(), hair_style=hair_style, hat=hat, glasses=True, mask=True)
    assert np.isfinite(posed.points).all()
    assert np.isfinite(posed.shades).all()
    assert posed.points[:, 2].min() == pytest.approx(0, abs=0.01)


@pytest.mark.parametrize(("is_round", "nearest"), [(False, 3 - 0.5 * 2**0.5), (True, 2.5)])
def test_the_backdrop_has_the_depth_of_its_solids(is_round, nearest):
    paint = np.full((TEXTURE_PX, TEXTURE_PX, 3), 128.0)
    solid = Solid((0, 0, 1), (0.5, 0.5, 0.5), paint, pan=np.pi / 4, is_round=is_round)
    room = Room(np.array([[-5, -5], [5, 5]]), [solid])
    backdrop = cast_backdrop(
        room, random_light(np.random.default_rng(0)), LENS.aimed((3, 0, 1), (0, 0, 1))
    )
    assert backdrop.depth[240, 320] == pytest.approx(nearest, abs=0.005)
