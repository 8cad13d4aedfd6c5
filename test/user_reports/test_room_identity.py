"""Who is who, through what usually breaks trackers. Twins stand in for similar clothes."""

from dataclasses import replace
from functools import cache

import cv2
import numpy as np
import pytest
from room_tools import ring_rig

from headwise.evaluation.tracking import TrackingScorer
from headwise.formats.grouping import FrameGrouper
from headwise.geometry.angles import orientation
from headwise.geometry.rig import Rig
from headwise.records import NANOSECONDS, positions
from headwise.room.settings import TrackerSettings
from headwise.room.tracker import HeadTracker
from headwise.simulation.party import Party
from headwise.simulation.routes import Stop, scripted

RATE_HZ = 10
RIG = Rig(tuple(camera.for_stream(800, 450) for camera in ring_rig(4, 3.2).cameras))
AWAY = [Stop(0, 30, 30), Stop(1, 30, 30)]


@cache
def stage():
    party = Party(seed=8, people=1, seconds=1, rig=RIG, rate_hz=RATE_HZ)
    party.people *= 2
    return party


def film(seconds, first, second=AWAY):
    return zip(*stage().film(scripted([first, second], seconds, RATE_HZ)), strict=True)


@cache
def crossing():
    """Twins who pass at arm's length, turn on their heels, and pass again."""
    there = [Stop(0, -1, 0.25), Stop(0.4, -1, 0.25), Stop(2, 1, 0.25), Stop(3.6, -1, 0.25)]
    return [*film(4, there, [Stop(time, -x, -y) for time, x, y, _ in there])]


@cache
def visit():
    """Somebody sits for a while, gets up and leaves through the wall."""
    sitting = [Stop(0, 0, 0), Stop(0.5, 0, 0), Stop(1.3, 0, 0, 1), Stop(2.5, 0, 0, 1)]
    return [*film(7, [*sitting, Stop(3.2, 0, 0), Stop(6.2, 4, 0)])]


def track(frame_sets, rig=RIG, **settings):
    tracker = HeadTracker(rig, TrackerSettings(**settings))
    return tracker, [tracker.step(frame_set) for frame_set in frame_sets]


def ids(results):
    return {id for table in results for id in table.rows["id"].tolist()}


def scores(results, truth):
    scorer = TrackingScorer()
    for found, true in zip(results, truth, strict=True):
        scorer.add(true.rows["id"], positions(true.rows), found.rows["id"], positions(found.rows))
    return scorer.scores()


def changed(frame_set, change, cameras=RIG.names):
    frames = (
        replace(f, image=change(f.image)) if f.camera in cameras else f for f in frame_set.frames
    )
    return replace(frame_set, frames=tuple(frames))


def blank(image):
    return np.full_like(image, 90)


def restamped(frame_sets, step_s=1 / RATE_HZ):
    for index, frame_set in enumerate(frame_sets):
        stamp_ns = round((1 + index * step_s) * NANOSECONDS)
        frames = tuple(replace(frame, stamp_ns=stamp_ns) for frame in frame_set.frames)
        yield replace(frame_set, stamp_ns=stamp_ns, frames=frames)


def test_twins_keep_their_ids_through_crossings_and_sharp_turns():
    frame_sets, truth = crossing()
    results = track(frame_sets)[1]
    assert len(ids(results)) == 2
    assert scores(results, truth).idf1 > 0.95


def test_ids_last_from_one_pair_of_cameras_to_another_that_disagrees_by_10_cm():
    """OpenPTrack 96."""
    frame_sets, truth = crossing()
    moved = (c.at(c.rotation.T, c.position + np.array([0.06, 0, 0.08])) for c in RIG.cameras[2:])
    rig = Rig((*RIG.cameras[:2], *moved))
    shares = [slice(0, 2)] * 16 + [slice(1, 3)] * 12 + [slice(2, 4)] * 12
    handed_over = [replace(s, frames=s.frames[k]) for s, k in zip(frame_sets, shares, strict=True)]
    results = track(handed_over, rig)[1]
    assert len(ids(results)) == 2
    assert scores(results, truth).switches == 0


def test_a_sitter_keeps_their_id_and_leaves_no_ghost_and_the_next_visitor_is_new():
    """BoxMOT 21."""
    frame_sets, truth = visit()
    empty = frame_sets[-1:] * 55
    results = track(restamped([*frame_sets, *empty, *frame_sets[:5]]))[1]
    first, between, second = results[:65], results[65:-5], results[-5:]
    assert scores(first[:45], truth[:45]).mota > 0.95
    assert (ids(first), ids(between), ids(second)) == ({1}, set(), {2})


def test_somebody_who_is_still_for_minutes_keeps_their_id():
    results = track(restamped(visit()[0][:1] * 240, step_s=0.5))[1]
    assert all(table.rows["id"].tolist() == [1] for table in results[1:])


@pytest.mark.parametrize("dim", [(0.25, 0.25, 0.25), (0.2, 0.35, 0.5)])
def test_ids_outlast_a_light_that_is_switched_on_and_dazzles_the_cameras(dim):
    frame_sets, truth = crossing()
    dark = [changed(s, lambda image: cv2.multiply(image, (*dim, 0))) for s in frame_sets[:22]]
    results = track([*dark, *(changed(s, blank) for s in frame_sets[22:25]), *frame_sets[25:]])[1]
    assert len(ids(results)) == 2
    assert scores(results, truth).switches == 0


def test_an_id_outlasts_a_second_in_which_no_camera_sees_the_head():
    frame_sets = visit()[0]
    hidden = [changed(s, blank) if 28 <= i < 38 else s for i, s in enumerate(frame_sets[:48])]
    results = track(hidden)[1]
    assert not len(results[37].rows)
    assert ids(results) == ids(results[-1:]) == {1}


def test_cameras_at_three_rates_all_contribute_at_the_fastest():
    """multicam_calibration 7."""
    frame_sets, _ = visit()
    grouper, grouped = FrameGrouper(RIG.names[:3]), []
    shots = sorted(
        (0.007 * camera + tick / rate, camera)
        for camera, rate in enumerate((30, 25, 10))
        for tick in range(2 * rate)
    )
    for time, camera in shots:
        frame = frame_sets[26 + round(time * RATE_HZ)].frames[camera]
        grouped += grouper.add(replace(frame, stamp_ns=round((1 + time) * NANOSECONDS)))
    results = track(grouped)[1]
    assert len(results) >= 55
    assert ids(results) == {1}
    assert np.vstack([table.rows["visibility"] for table in results]).any(axis=0)[:3].all()


def test_a_knocked_camera_is_named_and_left_out_until_it_is_put_back():
    frame_sets, truth = crossing()
    name, matrix = RIG.names[1], RIG.cameras[1].matrix
    turn = matrix @ orientation(0.0, np.radians(7)) @ np.linalg.inv(matrix)
    tracker, results, blamed = HeadTracker(RIG), [], []
    for index, frame_set in enumerate(frame_sets):
        knocked = changed(frame_set, lambda i: cv2.warpPerspective(i, turn, (800, 450)), [name])
        results.append(tracker.step(knocked if 5 <= index < 30 else frame_set))
        blamed.append(list(tracker.distrusted))
    assert (blamed[4], blamed[29], blamed[-1]) == ([], [name], [])
    assert len(ids(results)) == 2
    assert scores(results, truth).mota > 0.95


def test_a_camera_with_something_in_its_way_is_not_blamed():
    blocked = [changed(frame_set, blank, RIG.names[:1]) for frame_set in crossing()[0][:25]]
    assert not track(blocked)[0].distrusted


@cache
def half_hidden():
    """Two people, of whom only the first camera sees the second."""
    first, second = [Stop(0, 1, -0.25), Stop(1, 1, -0.25)], [Stop(0, -0.3, 0.5), Stop(3, 0, 0.8)]
    (both, truth), (one, _) = film(2.5, first, second), film(2.5, first)
    pairs = zip(both, one, strict=True)
    return [replace(a, frames=a.frames[:1] + b.frames[1:3]) for a, b in pairs], truth


def test_a_head_that_one_camera_sees_is_tracked_unless_two_are_asked_for():
    frame_sets, truth = half_hidden()
    last = track(frame_sets)[1][-1].rows
    assert sorted(np.count_nonzero(last["visibility"], axis=1))[0] == 1
    assert np.linalg.norm(positions(last) - positions(truth[-1].rows), axis=1).max() < 0.4
    assert len(ids(track(frame_sets, min_views=2)[1])) == 1


def test_a_portrait_that_one_camera_sees_is_nobody():
    frame_sets, rng = half_hidden()[0], np.random.default_rng(0)

    def grainy(image):
        return cv2.add(image, rng.integers(0, 6, image.shape, np.uint8))

    assert len(ids(track(restamped(changed(frame_sets[0], grainy) for _ in range(30)))[1])) == 1
