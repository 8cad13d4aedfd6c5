"""The diagnosis, on surveys whose geometry is known."""

from dataclasses import replace

import numpy as np
import pytest
from check_tools import room, surveys_of
from room_tools import ring_rig
from scipy.spatial.transform import Rotation

from headwise.checking.diagnosis import diagnose
from headwise.checking.findings import Cause
from headwise.checking.stamps import stamp_lags
from headwise.evaluation.faults import INJECTIONS, Case


def named(diagnosis):
    return [(fault.cause, fault.cameras) for fault in diagnosis.faults]


@pytest.mark.parametrize("count", [2, 3, 8])
def test_a_sound_rig_has_no_finding(count):
    diagnosis = diagnose(room(count), surveys_of(room(count)))
    assert (diagnosis.findings, len(diagnosis.confirmed)) == ([], count)


@pytest.mark.parametrize("kind", INJECTIONS)
@pytest.mark.parametrize("count", [3, 5])
def test_an_injected_fault_is_named_with_its_size(kind, count):
    sound = Case(room(count), surveys_of(room(count)))
    case = INJECTIONS[kind](np.random.default_rng(count), sound, count // 2)
    diagnosis = case.diagnosis()
    assert case.is_named_by(diagnosis), diagnosis.findings
    assert diagnosis.faults[0].amount == (case.amount and pytest.approx(case.amount, rel=0.2))


def test_two_faults_at_once_are_both_named():
    cameras, surveys = list(room(5)), surveys_of(room(5))
    turn = Rotation.from_euler("x", 6, degrees=True).as_matrix()
    cameras[0] = cameras[0].at(cameras[0].rotation.T @ turn, cameras[0].position)
    surveys[3] = replace(surveys[3], times=surveys[3].times + 0.5)
    diagnosis = diagnose(cameras, surveys)
    assert named(diagnosis) == [(Cause.KNOCKED, ("cam1",)), (Cause.CLOCK, ("cam4",))]
    assert [fault.amount for fault in diagnosis.faults] == pytest.approx([6, 0.5], rel=0.1)
    assert "15 frame(s) later" in str(diagnosis.faults[1])


@pytest.mark.parametrize(("scale", "unit"), [(100, "centimetres"), (1 / 0.0254, "inches")])
def test_head_size_tells_the_unit(scale, unit):
    cameras = [replace(camera, translation=scale * camera.translation) for camera in room()]
    (fault,) = diagnose(cameras, surveys_of(room())).faults
    assert f"seem to be in {unit}" in str(fault)


def test_a_position_given_for_a_translation_is_told_from_inversion():
    cameras = [replace(camera, translation=camera.position) for camera in room()]
    (fault,) = diagnose(cameras, surveys_of(room())).faults
    assert "-R × position" in str(fault)


def test_streams_listed_one_place_late_are_all_named():
    surveys = surveys_of(room())
    shifted = [replace(surveys[i - 1], name=survey.name) for i, survey in enumerate(surveys)]
    (fault,) = diagnose(room(), shifted).faults
    assert "cam1 shows what cam4 should, cam2 shows what cam1 should" in str(fault)


def test_another_rigs_calibration_fails_without_an_invented_cause():
    spots = [(4, 1, 2.6), (-1, 5, 1.2), (-2, -2, 3.0), (2, -5, 2.0)]
    cameras = [camera.aimed(spot, (0, 0, 1)) for camera, spot in zip(room(), spots, strict=True)]
    assert [f.cause for f in diagnose(cameras, surveys_of(room())).faults] == [Cause.DISAGREEMENT]


def test_cameras_side_by_side_have_no_baseline():
    first, second = room(2)
    pair = first, second.at(first.rotation.T, first.position + 0.2 * first.rotation[0])
    assert named(diagnose(pair, surveys_of(pair))) == [(Cause.BASELINE, ("cam1", "cam2"))]


def test_inversion_that_puts_two_cameras_in_one_spot_is_no_fault_of_their_baseline():
    pair = ring_rig(2).cameras
    inverted = [camera.at(camera.rotation, camera.translation) for camera in pair]
    assert named(diagnose(inverted, surveys_of(pair))) == [(Cause.INVERTED, ())]


def test_cameras_that_face_apart_share_no_coverage():
    cameras = [camera.aimed(camera.position, camera.position * (2, 2, 1)) for camera in room(2)]
    assert {cause for cause, _ in named(diagnose(cameras, surveys_of(cameras, 0)))} == {
        Cause.COVERAGE
    }


def test_a_rotation_that_was_edited_without_its_translation_is_a_knock():
    *others, last = room()
    turn = Rotation.from_euler("y", 8, degrees=True).as_matrix()
    cameras = [*others, replace(last, rotation=turn @ last.rotation)]
    (fault,) = diagnose(cameras, surveys_of(room())).faults
    assert (fault.cameras, fault.amount) == (("cam4",), pytest.approx(8, abs=1))


def test_a_camera_that_was_carried_elsewhere_is_named_with_the_distance():
    *others, last = room()
    cameras = [*others, last.at(last.rotation.T, last.position + 0.5 * last.rotation[0])]
    (fault,) = diagnose(cameras, surveys_of(room())).faults
    assert "cam4 has moved by about 0.5 m" in str(fault)


def test_a_camera_that_sees_nobody_can_still_be_inverted_or_have_anothers_pose():
    *others, last = room()
    surveys = surveys_of(room())
    surveys[3] = replace(surveys[3], spots=surveys_of([last], people=0)[0].spots)
    assert not diagnose(room(), surveys).faults
    inverted = [*others, last.at(last.rotation, last.translation)]
    assert named(diagnose(inverted, surveys)) == [(Cause.INVERTED, ("cam4",))]
    copied = [*others, last.at(others[0].rotation.T, others[0].position)]
    assert named(diagnose(copied, surveys)) == [(Cause.BASELINE, ("cam1", "cam4"))]


def test_an_empty_still_room_passes_with_a_word_on_what_went_unchecked():
    still = [replace(s, thumbnails=s.thumbnails[[0] * 24]) for s in surveys_of(room(), people=0)]
    diagnosis = diagnose(room(), still)
    assert not diagnosis.faults
    assert "swapped streams, knocks and clock offsets" in str(diagnosis.findings[-1])


@pytest.mark.parametrize(
    ("cause", "cameras", "change"),
    [
        (Cause.BLANK, ("cam2",), lambda s: {"thumbnails": s[1].thumbnails // 32}),
        (Cause.COPIED, ("cam1", "cam2"), lambda s: {"thumbnails": s[0].thumbnails}),
        (Cause.SIZE, ("cam2",), lambda _: {"size": (960, 720)}),
    ],
)
def test_a_useless_stream_is_named_and_the_rest_still_checked(cause, cameras, change):
    surveys = surveys_of(room())
    surveys[1] = replace(surveys[1], **change(surveys))
    diagnosis = diagnose(room(), surveys)
    assert named(diagnosis) == [(cause, cameras)]
    assert {"cam3", "cam4"} <= set(diagnosis.confirmed)


def test_a_camera_that_joins_late_has_no_clock_offset():
    spans = {"a": (5.0, 60.0), "b": (5.1, 60.0), "c": (5.0, 60.0), "late": (14.0, 51.0)}
    assert stamp_lags(spans | {"ahead": (14.1, 60.0)}) == pytest.approx({"ahead": 9.0})
