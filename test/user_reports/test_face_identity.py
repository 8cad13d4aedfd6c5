"""What users of other trackers ran into, for one camera's faces and for the swarm."""

from collections import deque

import cv2
import numpy as np
import pytest
from face_scenes import LENS, camera_before, frame, picture, standing

from headwise.errors import InputError
from headwise.face.pipeline import FacePipeline
from headwise.face.settings import FaceSettings
from headwise.face.swarm import SwarmFusion
from headwise.face.swarm_tables import Fix
from headwise.face.tables import FACE_STATE
from headwise.geometry.angles import direction, orientation, separation
from headwise.records import Table

RATE = 15
HEAD = np.array([0.0, 0.0, 1.6])


def follow(images, rate=RATE, pipeline=None, start=0.0):
    pipeline = pipeline or FacePipeline(LENS)
    return [pipeline.step(frame(image, start + n / rate)) for n, image in enumerate(images)]


def ids(tables):
    return [table.rows["id"].tolist() for table in tables]


def slid(image, columns):
    """Before a plain wall, a step sideways is a shift of the picture."""
    return np.roll(image, round(columns), axis=1)


@pytest.fixture(scope="module")
def somebody():
    return picture(camera_before(2.0), standing())


@pytest.fixture(scope="module")
def nobody():
    return picture(camera_before())


def swarm_step(fusion, time, views):
    """`views` maps a drone's bearing from the head to the pan it reads and its pose's error."""
    tables, stamp_ns = {}, round(time * 1e9)
    for bearing_deg, (pan_deg, error_m) in views.items():
        name, bearing = f"at{bearing_deg}", np.radians(bearing_deg)
        position = HEAD + 2 * direction(bearing) + (0, error_m, 0)
        fusion.note(Fix(name, stamp_ns, orientation(bearing + np.pi), position))
        rows = np.zeros(0 if pan_deg is None else 1, FACE_STATE)
        rows["id"], rows["z"], rows["distance"] = 1, 2, 2
        rows["yaw_spread"] = rows["tilt_spread"] = rows["distance_spread"] = 0.1
        rows["yaw"] = np.radians(((pan_deg or 0) - bearing_deg + 180) % 360 - 180)
        tables[name] = Table(stamp_ns, rows)
    return fusion.step(tables)


def test_sharp_reversals_keep_one_id(somebody):
    """OpenPTrack 96."""
    step_px = 1.5 / RATE * LENS.focal_px / 2.0  # 1.5 m/s, reversed from one frame to the next
    steps = [0, 0.5, 1.5, 2.5, 3.5, 2.5, 1.5, 0.5, -0.5, -1.5, -0.5, 0.5, 1.5, 0.5, -0.5]
    shown = ids(follow(slid(somebody, step_px * step) for step in steps))
    assert set().union(*shown) == {1}
    assert shown.count([1]) >= len(steps) - 1


@pytest.mark.parametrize("speed", [0.5, 1.0])
def test_two_faces_that_cross_keep_their_ids(speed, nobody):
    """OpenPTrack 96."""
    near = picture(camera_before(2.0), standing())
    far = picture(camera_before(2.4), standing(seed=1))
    images = []
    for metres in np.arange(-0.4, 0.45, speed / RATE):
        front = slid(near, metres * LENS.focal_px / 2.0)
        behind = slid(far, -metres * LENS.focal_px / 2.4)
        images.append(np.where((front != nobody).any(axis=2, keepdims=True), front, behind))
    tables = follow(images)
    first, last = (t.rows["id"][np.argsort(t.rows["u"])].tolist() for t in (tables[0], tables[-1]))
    assert len(first) == 2 and last == first[::-1]
    assert set().union(*ids(tables)) == {1, 2}


def test_the_operator_is_one_head_between_drones_that_disagree_by_10_cm():
    """OpenPTrack 96."""
    fusion, first, second = SwarmFusion(), {-30: (0, 0.05)}, {30: (0, -0.05)}
    handover = [first] * 15 + [first | second] * 15 + [second] * 15
    states = [swarm_step(fusion, n / RATE, views) for n, views in enumerate(handover)]
    assert [len(state.operator.rows) for state in states] == [1] * 45
    assert [state.operator.rows["views"][0] for state in states[15:30]] == [2] * 15
    assert max(abs(state.operator.rows["y"][0]) for state in states) < 0.06


def test_tracks_expire_while_empty_results_keep_coming(somebody, nobody):
    """BoxMOT 21."""
    pipeline = FacePipeline(LENS, settings=FaceSettings(memory_time=1.0))
    images = [somebody] * 2 + [nobody] * 3 + [somebody] + [nobody] * 6 + [somebody] * 3
    tables = follow(images, 5, pipeline)
    assert [table.time for table in tables] == pytest.approx(np.arange(len(images)) / 5)
    assert ids(tables)[:12] == [[1]] * 2 + [[]] * 3 + [[1]] + [[]] * 6
    assert ids(tables)[-1] == [2]


def test_the_swarm_keeps_reporting_once_the_operator_has_left():
    """BoxMOT 21."""
    fusion = SwarmFusion()
    assert swarm_step(fusion, 0, {0: (0, 0)}).best == "at0"
    for second in range(1, 9):
        state = swarm_step(fusion, second, {0: (None, 0)})
        assert (state.drones.time, state.best) == (second, "")
        assert len(state.drones.rows) == len(state.operator.rows) == 0
    assert swarm_step(fusion, 9, {0: (0, 2.0)}).operator.rows["y"] == pytest.approx([2.0])


@pytest.mark.parametrize("seam_deg", [0, 180])
def test_directions_fuse_across_the_seam(seam_deg):
    """FilterPy 197."""
    views = {seam_deg - 20: (seam_deg + 359, 0), seam_deg + 20: (seam_deg + 1, 0)}
    (operator,) = swarm_step(SwarmFusion(), 0, views).operator.rows
    assert separation(operator["pan"], np.radians(seam_deg)) < 1e-4
    assert operator["pan_spread"] < 0.1


def test_two_full_turns_stay_in_range_with_no_jump():
    """FilterPy 197."""
    fusion = SwarmFusion()
    for n, pan in enumerate(range(0, 720, 9)):
        views = {
            b: (pan + (-1) ** k if np.cos(np.radians(pan - b)) > 0 else None, 0)
            for k, b in enumerate(range(0, 360, 60))
        }
        state = swarm_step(fusion, n / RATE, views)
        angles = np.append(state.drones.rows["angle"], state.operator.rows["pan"])
        assert np.all(np.abs(angles) <= np.float32(np.pi))
        assert np.degrees(separation(angles[-1], np.radians(pan))) < 1.01
        assert np.degrees(separation(angles[0], np.radians(-pan))) < 1.01


@pytest.mark.parametrize(("distance", "pan_deg"), [(1.0, 0), (1.5, 50), (2.0, -25)])
def test_half_size_frames_give_the_same_distance(distance, pan_deg):
    """cv_camera 10."""
    image = picture(camera_before(distance), standing(pan_deg))
    half = cv2.resize(image, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
    (whole,), (small,) = (follow([i])[0].rows for i in (image, half))
    assert small["distance"] == pytest.approx(whole["distance"], rel=0.05)
    assert small["u"] == pytest.approx(whole["u"] / 2, abs=2)
    with pytest.raises(InputError, match=r"640 × 360.*480 × 360"):
        follow([image[:, :480]])


def test_somebody_who_stands_still_for_minutes_keeps_their_id_and_place(somebody):
    tables = follow([somebody] * 120, rate=0.7)
    assert ids(tables) == [[1]] * 120
    assert np.ptp([table.rows["u"] for table in tables]) < 1.5


def test_a_light_switched_on_and_off_changes_no_id(somebody):
    dim = somebody // 5
    tables = follow([dim] * 3 + [somebody] * 3 + [dim] * 3)
    assert ids(tables) == [[1]] * 9
    assert np.degrees(np.ptp([table.rows["yaw"] for table in tables])) < 8


def test_a_recording_that_loops_gives_its_first_results_again(somebody):
    """ros_comm 1308."""
    pipeline, images = FacePipeline(LENS), [slid(somebody, 9 * n) for n in range(5)]
    first, second = ([t.rows.tobytes() for t in follow(images, RATE, pipeline)] for _ in range(2))
    assert first == second and all(first)
    fusion = SwarmFusion()
    passes = [swarm_step(fusion, t, {0: (9 * t, 0), 40: (9 * t, 0)}) for t in (0, 2, 4) * 2]
    assert [s.drones.rows.tobytes() for s in passes[:3]] == [
        s.drones.rows.tobytes() for s in passes[3:]
    ]


def held(value, seen):
    """How many items all the containers that an object can reach hold."""
    if id(value) in seen:
        return 0
    seen.add(id(value))
    if isinstance(value, dict):
        value = list(value.values())
    if isinstance(value, list | tuple | set | deque):
        return len(value) + sum(held(item, seen) for item in value)
    return sum(held(item, seen) for item in getattr(value, "__dict__", {}).values())


def test_nothing_grows_over_days_of_visitors_or_when_the_clock_stops(somebody, nobody):
    pipeline, fusion, sizes = FacePipeline(LENS), SwarmFusion(), []
    for day in range(8):
        tables = follow([nobody, somebody, somebody], 2, pipeline, start=86_400.0 * day)
        assert ids(tables)[-1] == [day + 1]
        for table in tables:
            fusion.step({"drone": table})
        sizes.append(held([pipeline, fusion], set()))
    for _ in range(20):
        fusion.step({"drone": pipeline.step(frame(somebody, tables[-1].time))})
    assert max(sizes[2:]) == sizes[1] >= held([pipeline, fusion], set())
