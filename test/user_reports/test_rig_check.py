"""Wrong calibrations, streams and clocks are named by `headwise check` and by the live tracker."""

from dataclasses import replace

import numpy as np
import pytest
from check_tools import faults, run_check
from footage import make_raw_bag
from room_tools import filmed_party, ring_rig

from headwise.errors import InputError
from headwise.formats.calibration import read_rig, write_rig
from headwise.geometry.rig import Rig


def check_empty_room(tmp_path, capsys, change=lambda camera: camera, ahead_s=(0, 0, 0, 0)):
    rig, rng = ring_rig(), np.random.default_rng(0)
    write_rig(tmp_path / "rig.yaml", Rig(tuple(map(change, rig.cameras))))
    messages = [
        (f"/{name}/image_raw", ns, ns + ahead * 10**9, rng.integers(0, 256, (36, 64, 3), np.uint8))
        for ns in range(10**10, 10**10 + 10**9, 10**8)
        for name, ahead in zip(rig.names, ahead_s, strict=True)
    ]
    bag = make_raw_bag(tmp_path / "bag", messages)
    return run_check(capsys, bag, "--calibration", tmp_path / "rig.yaml", "--out", tmp_path / "out")


def inverse(camera):
    return replace(camera, rotation=camera.rotation.T, translation=camera.position)


def test_millimetres_fail_the_check_with_the_cameras_spacing(tmp_path, capsys):
    """Pose2Sim 48."""
    status, lines = check_empty_room(
        tmp_path, capsys, lambda camera: replace(camera, translation=1000 * camera.translation)
    )
    assert status == 1
    assert "8000 m apart, which suggests millimetres" in faults(lines)[0]


def test_inverted_poses_fail_the_check_even_in_an_empty_room(tmp_path, capsys):
    """Rerun examples 54."""
    status, lines = check_empty_room(tmp_path, capsys, inverse)
    assert status == 1
    assert [line.split(": ")[1] for line in faults(lines)] == ["inverted poses"]


def test_the_check_gives_one_clocks_offset(tmp_path, capsys):
    """SceneScape 352."""
    status, lines = check_empty_room(tmp_path, capsys, ahead_s=(0, 0, 9, 0))
    assert status == 1
    assert ["the clock of cam2 is +9.00 s off" in line for line in faults(lines)] == [True]


def test_clocks_that_are_all_off_alike_pass_the_check(tmp_path, capsys):
    """SceneScape 352."""
    status, lines = check_empty_room(tmp_path, capsys, ahead_s=(9, 9, 9, 9))
    assert (status, faults(lines)) == (0, [])
    assert any(line.startswith("warning: not checked") for line in lines)


@pytest.fixture
def tracker_on(tmp_path, monkeypatch):
    pytest.importorskip("rclpy")
    from contextlib import ExitStack

    from live_tools import Lab

    from headwise.nodes.middleware import private_domain

    def start(rig):
        write_rig(tmp_path / "rig.yaml", rig)
        lab.start("head_tracker", calibration=tmp_path / "rig.yaml", up="z", lossless=True)
        return lab

    monkeypatch.setenv("ROS_LOG_DIR", str(tmp_path / "log"))
    with private_domain(), ExitStack() as stack:
        lab = Lab(stack)
        yield start


def test_the_live_tracker_reports_inverted_poses_before_any_image(tracker_on):
    """Rerun examples 54."""
    lab = tracker_on(Rig(tuple(map(inverse, filmed_party()[0].rig.cameras))))
    assert "invert them" in lab.says("head_tracker: rig", "inverted poses")


def test_a_perfect_ring_that_inverts_to_one_spot_is_refused_as_inverted(tmp_path):
    write_rig(tmp_path / "rig.yaml", Rig(tuple(map(inverse, ring_rig().cameras))))
    with pytest.raises(InputError, match="seem inverted"):
        read_rig(tmp_path / "rig.yaml")


def test_the_live_tracker_names_two_swapped_streams(tracker_on):
    """Pose2Sim 169."""
    party, frame_sets, _ = filmed_party()
    lab, wiring = tracker_on(party.rig), {"cam2": "cam3", "cam3": "cam2"}
    lab.connect({name: f"{wiring.get(name, name)}/image_raw" for name in party.rig.names})
    for frame_set in (*frame_sets, *frame_sets[:8]):  # a loop ends the survey early
        lab.show(frame_set.frames, frame_set.stamp_ns)
    message = lab.says("head_tracker: rig", "swapped streams")
    assert "cam2 shows what cam3 should and cam3 shows what cam2 should" in message
