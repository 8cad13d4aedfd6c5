import csv
from dataclasses import replace
from functools import partial
from itertools import islice

import numpy as np
import pytest
from room_tools import filmed_party, party_model, ring_rig
from scipy.spatial.transform import Rotation
from shared_data import real_data
from typer.testing import CliRunner

from headwise.cli.main import app
from headwise.drawing.floor_plan import FloorPlan
from headwise.evaluation.pose2sim import reference_heads
from headwise.formats.calibration import read_rig
from headwise.formats.room_footage import open_room
from headwise.geometry.angles import direction, pan_and_tilt, separation
from headwise.geometry.level import BY_MOUNTS, BY_PEOPLE
from headwise.records import positions
from headwise.room.levelling import level_rig, needs_people
from headwise.room.pan_model import camera_poses
from headwise.room.pipeline import RoomPipeline
from headwise.simulation.remounting import reframed, remounted
from headwise.simulation.rigs import random_rig
from headwise.training.pan import train_from_simulation

Z_DOWN, SHIFT = np.diag([1.0, -1.0, -1.0]), np.array([3.0, -7.0, 5.0])
Y_UP = np.array([[0.0, 1, 0], [0, 0, 1], [1, 0, 0]])


def random_turn(seed):
    return Rotation.random(random_state=seed).as_matrix()


def error_deg(rig, turn):
    return np.degrees(np.arccos(min(turn[:, 2] @ rig.level.up, 1)))


def test_ordinary_rigs_come_back_as_they_are():
    rng = np.random.default_rng(0)
    for count in [2, 3, 4, 6, 8] * 4:
        rig = random_rig(rng, rng.uniform(2, 5, 2), count)
        assert not needs_people(rig)
        assert level_rig(rig) is rig


def test_so_does_pose2sim_with_its_rolled_cameras():
    rig = read_rig(real_data("pose2sim") / "Calib_qualisys.toml")
    assert level_rig(rig) is rig


@pytest.mark.parametrize("turn", [Y_UP, Z_DOWN, ring_rig().cameras[0].rotation])
def test_with_nobody_in_view_the_mounts_decide(turn):
    rig = level_rig(reframed(ring_rig(), turn, SHIFT), [])
    assert (rig.level.source, needs_people(rig)) == (BY_MOUNTS, False)
    assert error_deg(rig, turn) < 0.1
    np.testing.assert_allclose(rig.positions[:, 2], 2.3, atol=0.01)  # 1.1 m above their aim


def test_a_given_up_overrules_an_earlier_one():
    rig = level_rig(reframed(ring_rig(), Y_UP, SHIFT), up="-x")
    assert rig.level.up == (-1, 0, 0)
    assert level_rig(rig, up="y").level.up == (0, 1, 0)


@pytest.mark.parametrize(
    ("turns", "turn"),
    [
        ((1, 1, 1, 1), np.eye(3)),
        ((2, 2, 2, 2), Z_DOWN),
        ((3, 3, 3), Y_UP),
        ((1, 2, 0), random_turn(5)),
    ],
    ids=["on their sides", "upside down in a z-down frame", "y-up", "mixed"],
)
def test_people_decide_where_the_mounts_mislead(turns, turn):
    party, frame_sets, _ = filmed_party()
    by_name = dict(zip(party.rig.names, turns, strict=False))
    mounted, seen = remounted(party.rig, frame_sets[:1], by_name)
    rig = level_rig(reframed(mounted, turn, SHIFT), seen)
    assert rig.level.source == BY_PEOPLE
    assert error_deg(rig, turn) < 5


def test_a_rig_is_levelled_as_its_model_was():
    own = reframed(filmed_party()[0].rig, random_turn(1), SHIFT)
    askew = random_turn(1) @ direction(1.0, 1.3)
    trained_on = level_rig(own, up=",".join(map(str, askew)))
    model = replace(party_model(), camera_poses=camera_poses(trained_on))
    np.testing.assert_allclose(
        level_rig(own, model=model).positions, trained_on.positions, atol=1e-6
    )


def test_the_real_man_is_followed_in_a_random_frame():
    folder = real_data("pose2sim")
    recording, z_up = open_room(folder / "videos", folder / "Calib_qualisys.toml")
    frame_sets, turn = list(islice(recording, 0, 32, 3)), random_turn(7)
    centres, pans = reference_heads(folder)
    rig = level_rig(reframed(z_up, turn, SHIFT), frame_sets)
    assert error_deg(rig, turn) < 15
    pipeline = RoomPipeline(rig, train_from_simulation(rig, samples_per_class=1))
    states = [pipeline.step(frame_set) for frame_set in frame_sets][-1]

    heads = (positions(rig.level.table_out(states).rows) - SHIFT) @ turn
    man = np.argmin(np.linalg.norm(heads - centres[30], axis=1))
    assert np.linalg.norm(heads[man] - centres[30]) < 0.12
    facing = direction(states.rows["pan"][man]) @ rig.level.axes @ turn
    assert separation(pan_and_tilt(facing)[0], pans[30]) < np.radians(30)
    plan = FloorPlan(rig, 300, 300)
    assert np.any(plan.draw(states) != plan.draw(replace(states, rows=states.rows[:0])))


def test_caliscope_needs_no_option(tmp_path, monkeypatch):
    quickly = partial(train_from_simulation, samples_per_class=1)
    monkeypatch.setattr("headwise.training.pan.train_from_simulation", quickly)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    folder = real_data("caliscope_4cam")
    options = ["--calibration", str(folder / "camera_array.toml"), "--out", str(tmp_path / "out")]
    result = CliRunner().invoke(app, ["room", str(folder), *options])
    assert result.exit_code == 0
    assert "up is +x" in " ".join(result.output.split())
    rows = list(csv.DictReader((tmp_path / "out" / "heads.csv").read_text().splitlines()))
    assert {row["id"] for row in rows} == {"1"}
    (row,) = (row for row in rows if abs(float(row["time"]) - 20 / 6) < 0.01)
    head = np.array([float(row[axis]) for axis in "xyz"])
    assert np.linalg.norm(head - (0.36, -0.16, 1.01)) < 0.1
    _, ahead, left = read_rig(folder / "camera_array.toml")["cam_3"].position - head
    assert abs(float(row["pan_deg"]) - np.degrees(np.arctan2(left, ahead))) < 20
