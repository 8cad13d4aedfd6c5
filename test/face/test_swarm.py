"""Swarm fusion, against places worked out by hand."""

import math

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from headwise.errors import InputError
from headwise.face.swarm import SwarmFusion
from headwise.face.swarm_heads import agreed_angle
from headwise.face.swarm_rounds import Rounds
from headwise.face.swarm_settings import FusionSettings
from headwise.face.swarm_tables import Fix, spreads
from headwise.face.swarm_timeline import Timeline
from headwise.face.tables import FACE_STATE, yaw_and_tilt
from headwise.geometry.camera import Camera, pinhole
from headwise.records import Table, positions

HEAD = np.array([0.0, 0.0, 1.6])  # it looks along +x, unless a test says otherwise
# Each drone's place, and its heading in degrees.
DRONES = {
    "front": ((3.0, 0.0, 1.6), 180),
    "left": ((1.0, 1.0, 2.1), 225),
    "right": ((2.0, -2.0, 1.6), 135),
    "rear": ((-2.5, 0.0, 1.1), 0),
}
TO_OPTICAL = np.array([[0, -1, 0], [0, 0, -1], [1, 0, 0]])


def ns(seconds):
    return round(seconds * 1e9)


def body(yaw=0.0, pitch=0.0, roll=0.0):
    return Rotation.from_euler("ZYX", [yaw, pitch, roll], degrees=True).as_matrix()


def face(point, yaw=0.0, tilt=0.0, id=1, age=0.0, yaw_spread=5.0):
    row = np.zeros((), FACE_STATE)
    row["x"], row["y"], row["z"] = point
    row["id"], row["age"], row["distance"] = id, age, np.linalg.norm(point)
    row["yaw"], row["tilt"], row["yaw_spread"] = np.radians([yaw, tilt, yaw_spread])
    row["tilt_spread"], row["distance_spread"] = 0.1, 0.05 * row["distance"]
    return row


def seen(drone, head=HEAD, pan=0.0, axes=None, **others):
    position, heading = DRONES[drone]
    rotation = TO_OPTICAL @ (body(heading) if axes is None else axes).T
    point = rotation @ np.subtract(head, position)
    return face(point, *np.degrees(yaw_and_tilt(point, rotation @ body(pan)[:, 0])), **others)


def table(*rows, time=1.0):
    return Table(ns(time), np.array(list(rows), FACE_STATE))


def step_posed(fusion, faces, time=1.0):
    for drone in faces:
        fusion.note(Fix(drone, ns(time), body(DRONES[drone][1]), np.array(DRONES[drone][0])))
    return fusion.step({drone: table(*rows, time=time) for drone, rows in faces.items()})


def by_drone(state):
    return {row["drone"]: row for row in state.drones.rows}


def place(row):
    return math.degrees(row["angle"]), row["range"], row["height"]


def test_a_nose_turned_to_the_images_right_leaves_the_drone_on_the_operators_right():
    state = SwarmFusion().step({"a": table(face((0, 1.5, 2), yaw=30))})
    (row,) = state.drones.rows
    assert place(row) == pytest.approx((-30, 2.5, 1.5), abs=1e-4)
    assert positions(state.drones.rows)[0] == pytest.approx((math.sqrt(3), -1, 1.5), abs=1e-5)
    assert (row["best"], row["too_close"], row["face_id"], row["views"]) == (1, 0, 1, 1)
    assert not len(state.operator.rows)


@pytest.mark.parametrize("compass", [0, 77, -160])
def test_roll_and_pitch_level_the_view_and_yaw_is_never_used(compass):
    fusion, faces = SwarmFusion(), table(seen("left", pan=10, axes=body(215, 12, -20)))
    fusion.note(Fix("left", ns(1), body(compass, 12, -20)))
    assert place(fusion.step({"left": faces}).drones.rows[0]) == pytest.approx(
        (35, 1.5, 0.5), abs=1e-3
    )
    assert abs(SwarmFusion().step({"left": faces}).drones.rows[0]["height"] - 0.5) > 0.2


def test_covariance_follows_the_faces_spreads_and_the_attitudes():
    fusion, faces = SwarmFusion(), {"a": table(face((0, 0, 2)))}
    unknown = spreads(fusion.step(faces).drones.rows)[0]
    fusion.note(Fix("a", ns(1), body()))
    known = spreads(fusion.step(faces).drones.rows)[0]
    assert known == pytest.approx(
        (math.radians(5), 0.1, math.hypot(2 * math.radians(1), 0.015)), rel=0.01
    )
    assert unknown[2] == pytest.approx(2 * math.radians(10), rel=0.01)


def test_known_poses_give_one_head_which_places_a_drone_that_sees_no_face():
    faces = {drone: [seen(drone, pan=40)] for drone in ("front", "left")}
    state = step_posed(SwarmFusion(), faces | {"rear": []})
    rows, (operator,) = by_drone(state), state.operator.rows
    assert positions(state.operator.rows)[0] == pytest.approx(HEAD, abs=1e-5)
    assert (math.degrees(operator["pan"]), operator["views"]) == pytest.approx((40, 2), abs=1e-3)
    assert place(rows["rear"]) == pytest.approx((140, math.hypot(2.5, 0.5), -0.5), abs=1e-3)
    assert [rows[drone]["face_id"] for drone in ("front", "left", "rear")] == [1, 1, 0]
    assert [drone for drone, row in rows.items() if row["too_close"]] == ["left"]
    assert [drone for drone, row in rows.items() if row["best"]] == [state.best] == ["left"]


def test_crossing_rays_mend_the_range_of_a_large_head():
    faces = {drone: [seen(drone)] for drone in ("front", "left", "right")}
    for (row,) in faces.values():
        row["distance"] *= 0.88
    assert by_drone(step_posed(SwarmFusion(), faces))["front"]["range"] == pytest.approx(
        3, abs=0.04
    )
    alone = step_posed(SwarmFusion(FusionSettings(use_poses=False)), faces)
    assert by_drone(alone)["front"]["range"] == pytest.approx(2.64)


def test_noisy_views_fuse_better_than_any_one_and_their_intervals_hold():
    rng, errors, deviations = np.random.default_rng(0), [], []
    for _ in range(150):
        pans = 175 + rng.normal(0, 5, 3)
        faces = {d: [seen(d, pan=pan)] for d, pan in zip(DRONES, pans, strict=False)}
        row = by_drone(step_posed(SwarmFusion(), faces))["front"]
        errors.append((math.degrees(row["angle"]) + 175 + 180) % 360 - 180)
        deviations.append(math.degrees(spreads(np.asarray(row))[0]))
    assert np.std(errors) == pytest.approx(5 / math.sqrt(3), rel=0.15)
    assert 0.87 < np.mean(np.abs(errors) < 1.645 * np.array(deviations)) < 0.99


def test_a_view_that_is_sure_but_wrong_is_outvoted():
    faces = {
        "front": [seen("front", pan=70, yaw_spread=1)],
        "left": [seen("left")],
        "right": [seen("right")],
    }
    assert step_posed(SwarmFusion(), faces).operator.rows["pan"] == pytest.approx([0], abs=1e-5)


def test_two_views_that_disagree_say_so():
    angle, spread = np.degrees(agreed_angle(np.radians([0, 80]), np.radians([3, 6])))
    assert angle == 0 and spread > 40


def test_a_bystander_does_not_move_the_head_even_where_a_drone_sees_nobody_else():
    other = {"head": (-1.0, 1.2, 1.7), "pan": -60, "id": 7}
    faces = {
        "front": [seen("front", **other), seen("front")],
        "left": [seen("left")],
        "right": [seen("right")],
        "rear": [seen("rear", **other)],
    }
    state = step_posed(SwarmFusion(), faces)
    assert positions(state.operator.rows)[0] == pytest.approx(HEAD, abs=1e-5)
    assert state.drones.rows["face_id"].tolist() == [1, 1, 0, 1]


def test_the_longest_tracked_face_stays_the_operator_through_a_lost_track():
    fusion = SwarmFusion()

    def chosen(time, *rows):
        return fusion.step({"a": table(*rows, time=time)}).drones.rows["face_id"].tolist()

    near = face((1, 0, 1.5), id=2)
    assert chosen(1.0, face((0, 0, 3), age=2), near) == [1]
    assert chosen(1.5, near) == []
    assert chosen(2.0, face((0.1, 0, 3), id=3), near) == [3]
    assert chosen(7.5, near) == [2]
    assert chosen(0.0, face((0, 0, 3), age=1), near) == [1]  # a bag has looped


def test_of_faces_found_within_a_second_the_nearest_is_the_operator():
    fusion, far, near = SwarmFusion(), face((1, 0, 4)), face((0, 0, 2), id=2)
    for time in np.arange(1, 4, 0.1):
        state = fusion.step({"a": table(*([far] if time < 1.5 else [far, near]), time=time)})
    assert state.drones.rows["face_id"].tolist() == [2]


def test_a_bystander_who_was_seen_first_by_one_drone_loses_to_the_swarm():
    fusion, other = SwarmFusion(), seen("rear", head=(1.0, 2.0, 1.7), pan=180)
    assert step_posed(fusion, {"rear": [other]}, 1.0).operator.rows["y"] == pytest.approx([2])
    for time in np.arange(1.1, 3, 0.1):
        faces = {drone: [seen(drone)] for drone in ("front", "left", "right")}
        state = step_posed(fusion, faces | {"rear": [other]}, time)
    assert state.operator.rows["y"] == pytest.approx([0], abs=1e-5)


def test_a_named_face_is_the_operator_for_every_drone():
    other = {"head": (0.0, 1.5, 1.6), "id": 4}
    faces = {d: [seen(d, age=9), seen(d, **other)] for d in ("front", "right")}
    state = step_posed(SwarmFusion(FusionSettings(operator="front:4")), faces)
    assert state.drones.rows["face_id"].tolist() == [4, 4]
    assert not len(step_posed(SwarmFusion(FusionSettings(operator="front:5")), faces).drones.rows)
    with pytest.raises(InputError, match="DRONE:ID"):
        FusionSettings(operator="front")


def test_drones_join_and_leave_and_an_old_view_is_never_news():
    fusion = SwarmFusion()
    step_posed(fusion, {"front": [seen("front")]}, 1.0)
    state = step_posed(fusion, {"left": [seen("left")]}, 1.1)
    assert (state.drones.rows[["drone", "views"]].tolist(), state.best) == ([("left", 2)], "front")
    state = step_posed(fusion, {"left": [seen("left")]}, 1.4)
    assert (state.drones.rows[["drone", "views"]].tolist(), state.best) == ([("left", 1)], "left")
    state = step_posed(fusion, {"rear": []}, 1.45)  # the one drone that sees the face has stalled
    assert len(state.drones.rows) == len(state.operator.rows) == 0


def test_a_drone_whose_pose_goes_stale_falls_back_on_its_own_view():
    fusion = SwarmFusion()
    step_posed(fusion, {"left": [seen("left")]}, 1.0)
    state = fusion.step({"left": table(seen("left"), time=2.0)})
    assert not len(state.operator.rows)
    assert place(state.drones.rows[0]) == pytest.approx((45, 1.5, 0.5), abs=1e-3)


def test_the_camera_may_be_ahead_of_the_reported_pose():
    fusion = SwarmFusion(FusionSettings(camera_ahead=0.2))
    fusion.note(Fix("front", ns(1), body(180), np.array([3.2, 0, 1.6])))
    state = fusion.step({"front": table(seen("front"))})
    assert positions(state.operator.rows)[0] == pytest.approx(HEAD, abs=1e-5)


def test_the_best_view_changes_only_for_a_clearly_better_one():
    fusion = SwarmFusion()
    bests = [
        fusion.step(
            {n: table(face((0, 0, 2), yaw), time=1 + i / 10) for n, yaw in (("a", 20), ("b", b))}
        ).best
        for i, b in enumerate([-22, -17, -10, -23])
    ]
    assert bests == ["a", "a", "b", "b"]


def test_fixed_cameras_in_a_tipped_world_give_the_same_places():
    tip = Rotation.from_euler("xy", [100, 25], degrees=True).as_matrix()
    cameras = []
    for drone, (position, heading) in DRONES.items():
        rotation, lens = TO_OPTICAL @ body(heading).T, pinhole(drone, 64, 48, 60).matrix
        cameras.append(Camera(drone, 64, 48, lens, [], rotation @ tip.T, -rotation @ position))
    state = SwarmFusion(fixed=cameras).step({d: table(seen(d)) for d in ("front", "left")})
    assert place(by_drone(state)["left"]) == pytest.approx((45, 1.5, 0.5), abs=1e-3)
    assert positions(state.operator.rows)[0] == pytest.approx(tip @ HEAD, abs=1e-5)


@pytest.mark.parametrize(("name", "value"), [("yaw", np.nan), ("distance", 0), ("x", np.inf)])
def test_a_bad_face_is_refused(name, value):
    row = face((0, 0, 2))
    row[name] = value
    with pytest.raises(InputError, match="a face of a"):
        SwarmFusion().step({"a": table(row)})


def test_a_timeline_interpolates_and_forgets():
    timeline = Timeline(0.3)
    timeline.add(Fix("a", ns(5.0), body(170), np.zeros(3)))
    timeline.add(Fix("a", ns(5.2), body(-170), np.ones(3)))
    assert timeline.at(ns(5.05)).axes == pytest.approx(body(175))
    assert timeline.at(ns(5.05)).position == pytest.approx([0.25] * 3)
    assert timeline.at(ns(5.4)).stamp_ns == ns(5.2)
    assert timeline.at(ns(5.6)) is None
    timeline.add(Fix("a", ns(1), body()))
    assert timeline.at(ns(5.1)) is None and timeline.at(ns(1))


def rounds_of(arrivals, drones="abc"):
    """From words such as `a1`: a drone and its frame."""
    rounds, told = Rounds(drones), []
    for word in arrivals.split():
        for tables in rounds.add(word[0], table(time=int(word[1:]) / 30)):
            told.append("".join(f"{d}{round(t.time * 30)}" for d, t in sorted(tables.items())))
    return told


def test_rounds_wait_once_for_a_silent_drone_and_take_it_back():
    assert rounds_of("a1 b1 c1 a2 b2 a3 b3 a4 b4 c5 a5 b5") == [
        "a1b1c1",
        "a2b2",
        "a3b3",
        "a4b4",
        "a5b5c5",
    ]


def test_rounds_fall_back_into_step_and_drop_repeats():
    told = rounds_of("a1 b1 c1 b2 c2 a3 b3 b3 c3 a4 b4 c4")
    assert told == ["a1b1c1", "a3b2c2", "b3c3", "a4b4c4"]
