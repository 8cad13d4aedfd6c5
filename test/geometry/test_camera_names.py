import re

import pytest

from headwise.errors import InputError
from headwise.geometry.camera import pinhole
from headwise.geometry.camera_names import match_cameras, name_key, ros_name


def cameras(*names):
    return [pinhole(name, 64, 48, 60) for name in names]


def test_streams_match_by_name_and_not_by_order():
    streams = ["CAM10", "camera-1", "Left Door", "0"]
    matched = match_cameras(streams, cameras("cam_0", "cam_01", "cam_10", "left_door"))
    assert [matched[stream].name for stream in streams] == [
        "cam_10",
        "cam_01",
        "left_door",
        "cam_0",
    ]


def test_a_lone_stream_takes_the_lone_camera():
    assert match_cameras(["clip"], cameras("front"))["clip"].name == "front"


def test_unknown_and_doubled_streams_are_refused():
    with pytest.raises(InputError, match=r"cam3 has no calibration.*cam1, cam2"):
        match_cameras(["cam1", "cam3"], cameras("cam1", "cam2"))
    with pytest.raises(InputError, match="cam1 and cam_01 name the same camera"):
        match_cameras(["cam1", "cam_01"], cameras("cam1", "cam2"))


@pytest.mark.parametrize("name", ["cam_01", "1", "left door", "a--b.", "Tür", "北"])
def test_ros_names_are_valid_and_still_match(name):
    assert re.fullmatch(r"[A-Za-z](_?[A-Za-z0-9])*", ros_name(name))
    assert name_key(ros_name(name)) == name_key(name)
