from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np
import pytest
from shared_data import real_data

from headwise.errors import InputError
from headwise.formats.calibration import read_cameras, read_rig, write_rig
from headwise.geometry.rig import Rig

EXAMPLE = Path(__file__).parents[2] / "config" / "rig.yaml"

ANIPOSE = """
[cam_0]
name = "A"
size = [640, 480]
matrix = [[500.0, 0.0, 320.0], [0.0, 510.0, 240.0], [0.0, 0.0, 1.0]]
distortions = [0.1, 0.0, 0.0, 0.0]
rotation = [0.0, 1.5707963267948966, 0.0]
translation = [0.0, 0.0, 2.0]
fisheye = true

[cam_1]
name = "B"
size = [640, 480]
matrix = [[500.0, 0.0, 320.0], [0.0, 510.0, 240.0], [0.0, 0.0, 1.0]]
distortions = [0.1, 0.0, 0.0, 0.0, 0.0]
rotation = [0.0, 0.0, 0.0]
translation = [0.0, 0.0, 3.0]

[metadata]
adjusted = false
"""

CAMERA_INFO = """
image_width: 640
image_height: 360
camera_name: front
camera_matrix: {rows: 3, cols: 3, data: [570, 0, 331, 0, 568, 136, 0, 0, 1]}
distortion_model: plumb_bob
distortion_coefficients: {rows: 1, cols: 5, data: [-0.5, 0.27, 2e-05, 0, 0]}
"""


def saved(folder, text, name="rig.yaml"):
    (folder / name).write_bytes(text.encode())
    return folder / name


def test_example_rig_has_its_cameras_in_the_corners_looking_inwards():
    rig = read_rig(EXAMPLE)
    np.testing.assert_allclose(rig["cam2"].position, [3, -2.5, 2.6], atol=1e-4)
    for camera in rig.cameras:
        np.testing.assert_allclose(camera.project([0, 0, 1.1]), [639.5, 359.5], atol=0.01)
    assert rig.targets["screen"] == (0, 2.5, 1.5)


def test_a_written_rig_reads_back_exactly(tmp_path):
    first, second, third, _ = read_rig(EXAMPLE).cameras
    cameras = (
        replace(first, name="010", distortion=np.arange(1, 9) * 1e-5),
        replace(second, name="off", distortion=[0.1, 0.01, 0, 0], fisheye=True),
        replace(third, name="Tür"),
    )
    rig = Rig(cameras, {"No": (1.0, 2.0, 3.0)})
    write_rig(tmp_path / "rig.yaml", rig)
    again = read_rig(tmp_path / "rig.yaml")
    assert (again.names, again.targets) == (rig.names, rig.targets)
    for camera in cameras:
        np.testing.assert_array_equal(again[camera.name].packed, camera.packed)


def test_anipose_poses_are_world_to_camera(tmp_path):
    rig = read_rig(saved(tmp_path, ANIPOSE, "calibration.toml"))
    assert rig.names == ("A", "B")
    np.testing.assert_allclose(rig.positions, [[2, 0, 0], [0, 0, -3]], atol=1e-12)
    assert [camera.fisheye for camera in rig.cameras] == [True, False]


def test_caliscope_cameras_are_numbered_and_may_be_ignored(tmp_path):
    text = ANIPOSE.replace("[cam_", "[cameras.").replace("name =", "label =")
    text += "[cameras.2]\nsize = [640, 480]\nignore = true\n"
    assert read_rig(saved(tmp_path, text, "camera_array.toml")).names == ("cam_0", "cam_1")


def test_real_pose2sim_rig_projects_as_opencv_does():
    camera = read_rig(real_data("pose2sim") / "Calib_qualisys.toml")["cam_01"]
    rotation, translation = (1.68827548, 1.04832205, -0.41955852), (0.321105, 0.956332, 2.890713)
    point = np.array([[-1.0, 0.1, 1.4]])
    expected = cv2.projectPoints(point, rotation, translation, camera.matrix, camera.distortion)[0]
    np.testing.assert_allclose(camera.project(point), expected[0], atol=0.01)


def test_real_caliscope_rig_is_at_the_known_distances_from_the_head():
    rig = read_rig(real_data("caliscope_4cam") / "camera_array.toml")
    distances = np.linalg.norm(rig.positions - (0.36, -0.16, 1.01), axis=1)
    np.testing.assert_allclose(distances, [0.78, 1.09, 1.10, 1.02], atol=0.02)


def test_camera_info_gives_a_lens_but_no_rig(tmp_path):
    path = saved(tmp_path, CAMERA_INFO)
    (camera,) = read_cameras(path)
    assert (camera.name, camera.width, camera.height) == ("front", 640, 360)
    assert (camera.matrix[1, 2], camera.distortion[2]) == (136, 2e-5)
    with pytest.raises(InputError, match=r"no pose for front.*rig file"):
        read_rig(path)


def test_windows_habits_and_letter_case_change_nothing(tmp_path):
    text = EXAMPLE.read_text("utf-8").replace("size:", "Size:").replace("cameras:", "CAMERAS:")
    rig = read_rig(saved(tmp_path, "\ufeff" + text.replace("\n", "\r\n"), "RIG.YML"))
    np.testing.assert_array_equal(rig.positions, read_rig(EXAMPLE).positions)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("format_version: 1", "format_version: 2", "upgrade"),
        ("format_version: 1", "", "no format_version"),
        ("cam2:", "cam1:", r"cam1 repeats \(line \d+\)"),
        ("cam2:", "Cam_01:", "cam1 and Cam_01 name the same camera"),
        ("camera_to_world:", "pose:", "unknown key pose.*world_to_camera"),
        ("[1280, 720]", "[1280]", "size of camera cam1 must be 2"),
        ("[1280, 720]", "[1280, 720", "not valid YAML"),
        ("639.5", "639,5", "matrix of camera cam1"),
        ("-0.08", "-0,08", "distortion of camera cam1.*decimal commas"),
        ("cam2:", '"cam\\n2":', "control character"),
        ("targets:", "up: sky\ntargets:", "up is 'sky'"),
        ("targets:", "floor: 1\ntargets:", "add up"),
        ("760.0", "0", "uncalibrated"),
        ("760.0", "nan", "finite"),
        ("plumb_bob", "omni", "unknown distortion model 'omni'"),
        ("[0.0, 2.5, 1.5]", "here", "target screen"),
    ],
)
def test_faults_are_named_in_one_line(tmp_path, old, new, message):
    path = saved(tmp_path, EXAMPLE.read_text("utf-8").replace(old, new))
    with pytest.raises(InputError, match=message) as raised:
        read_rig(path)
    assert str(path) in str(raised.value)
    assert "\n" not in str(raised.value)


@pytest.mark.parametrize(("scale", "message"), [(1000, "7810 m.*millimetres"), (0, "0.000 m")])
def test_implausible_spacing_is_refused(tmp_path, scale, message):
    cameras = [replace(c, translation=c.translation * scale) for c in read_rig(EXAMPLE).cameras]
    write_rig(tmp_path / "rig.yaml", Rig(tuple(cameras)))
    with pytest.raises(InputError, match=message):
        read_rig(tmp_path / "rig.yaml")


ALIASES = "a0: &a0 [1]\n" + "".join(f"a{n + 1}: &a{n + 1} [{f'*a{n},' * 9}]\n" for n in range(9))


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("empty.yaml", "", "no camera"),
        ("list.yaml", "[1, 2]", "no camera"),
        ("other.toml", "[tool]\nx = 1", "no camera"),
        ("rig.txt", "", "not a YAML, TOML"),
        ("deep.yaml", "[" * 20 + "]" * 20, "nests deeper"),
        ("deeper.toml", "a = " + "[" * 900 + "]" * 900, "nests deeper"),
        ("aliases.yaml", ALIASES, "values"),
        ("large.yaml", "#" * 2_000_000, "over 1 MB"),
    ],
    ids=lambda value: value[:12],
)
def test_files_that_are_no_calibration_are_refused(tmp_path, name, text, message):
    with pytest.raises(InputError, match=message):
        read_cameras(saved(tmp_path, text, name))


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(InputError, match=r"cannot open .*absent.yaml"):
        read_rig(tmp_path / "absent.yaml")
