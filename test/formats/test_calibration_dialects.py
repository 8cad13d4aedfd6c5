"""Each tool's file must put a point on the pixel that OpenCV computes from the same numbers."""

import calibration_samples as samples
import numpy as np
import pytest
import yaml
from calibration_samples import POINT, SIZE, D, K, pixel, pose
from scipy.spatial.transform import Rotation

from headwise.errors import InputError
from headwise.formats.calibration import (
    read_calibration,
    read_cameras,
    read_fixed_cameras,
    read_rig,
    rig_from_text,
    rig_text,
)
from headwise.geometry.camera_names import match_cameras

IN_FIRST_CAMERA = (pose(0) @ [*POINT, 1])[:3]
SYNTAXES = pytest.mark.parametrize("suffix", [".yml", ".xml"])


def check(path, names, point=POINT, fisheyes=()):
    cameras = read_fixed_cameras(path)
    assert [camera.name for camera in cameras] == names
    for index, camera in enumerate(cameras):
        fitted = camera.for_stream(*SIZE)
        np.testing.assert_allclose(
            fitted.project(point), pixel(index, index in fisheyes), atol=1e-6
        )
    assert read_rig(path).names == tuple(sorted(names))


def edited(path, old, new):
    path.write_text(path.read_text().replace(old, new))
    return path


def test_a_kalibr_chain_starts_from_its_first_camera(tmp_path):
    check(samples.kalibr(tmp_path), ["door", "east", "attic"], IN_FIRST_CAMERA)


def test_or_from_its_imu(tmp_path):
    path = samples.kalibr(tmp_path, imu=True, model="equidistant")
    check(path, ["door", "east", "attic"], fisheyes=(0, 1, 2))


def test_openvins_gives_the_imus_pose_the_other_way_round(tmp_path):
    path = samples.kalibr(tmp_path, imu=True)
    chain = yaml.safe_load(path.read_text())
    for entry in chain.values():
        entry.pop("T_cn_cnm1", None)
        entry["T_imu_cam"] = np.linalg.inv(entry.pop("T_cam_imu")).tolist()
    path.write_text("%YAML:1.0\n" + yaml.safe_dump(chain))
    check(path, ["door", "east", "attic"])


@pytest.mark.parametrize(
    ("topics", "name"),
    [
        ("/{}/color/image_raw", "door/color"),
        ("/{}/image_raw/compressed", "door"),
        ("/image_{}", "cam0"),
    ],
)
def test_kalibr_cameras_are_named_by_what_tells_their_topics_apart(tmp_path, topics, name):
    camera = read_cameras(samples.kalibr(tmp_path, model="none", topics=topics))[0]
    assert (camera.name, camera.distortion.any()) == (name, False)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("pinhole", "omni", "omni-radtan.*pinhole-radtan"),
        ("radtan", "fov", "pinhole-fov"),
        ("cam1:", "cam3:", "no cam1"),
        ("T_cn_cnm1", "T", "cam1 has no T_cn_cnm1"),
    ],
)
def test_what_a_kalibr_chain_lacks_is_named(tmp_path, old, new, message):
    with pytest.raises(InputError, match=message):
        read_cameras(edited(samples.kalibr(tmp_path), old, new))


@SYNTAXES
def test_opencvs_stereo_pair_is_read_from_either_file_or_their_folder(tmp_path, suffix):
    for path in (samples.stereo(tmp_path, suffix), tmp_path / f"extrinsics{suffix}", tmp_path):
        check(path, ["cam1", "cam2"], IN_FIRST_CAMERA)


@SYNTAXES
def test_easymocap(tmp_path, suffix):
    check(samples.easymocap(tmp_path, suffix), ["01", "2", "left"])


@SYNTAXES
def test_opencvs_multiview_may_mix_lens_models(tmp_path, suffix):
    check(samples.multiview(tmp_path, suffix), ["1", "2", "3"], fisheyes=(1,))


@SYNTAXES
def test_opencvs_single_camera(tmp_path, suffix):
    lens = {"camera_matrix": K, "distortion_coefficients": D, "fisheye_model": 1}
    path = samples.storage(tmp_path / f"a{suffix}", image_width=1280, image_height=720, **lens)
    (camera,) = read_cameras(path)
    assert (camera.name, camera.width, camera.height) == ("a", *SIZE)
    np.testing.assert_allclose(camera.project(IN_FIRST_CAMERA), pixel(0, fisheye=True))


def test_a_lens_with_no_size_takes_its_streams_unless_that_is_far_off(tmp_path):
    rig = rig_from_text(rig_text(read_rig(samples.stereo(tmp_path))))
    fitted = rig["cam1"].for_stream(*SIZE)
    assert (fitted.width, fitted.height, fitted.matrix.tolist()) == (*SIZE, K.tolist())
    with pytest.raises(InputError, match=r"about 1300 × 700.*640 × 360"):
        rig["cam1"].for_stream(640, 360)


def test_panoptic_is_in_centimetres(tmp_path):
    check(samples.panoptic(tmp_path), ["hd_00_00", "hd_00_01", "hd_00_02"])


def test_only_cameras_with_footage_count_towards_a_rigs_limit(tmp_path):
    calibration = read_calibration(samples.panoptic(tmp_path, count=520))
    filmed = match_cameras(["hd_00_03", "hd_00_31"], calibration.cameras).values()
    assert calibration.rig(list(filmed)).names == ("hd_00_03", "hd_00_31")
    with pytest.raises(InputError, match="520 camera"):
        calibration.rig()


def test_anipose(tmp_path):
    check(samples.anipose(tmp_path), ["A", "B", "C"])


def test_caliscope_says_which_cameras_are_turned_and_which_it_could_not_place(tmp_path):
    path = edited(samples.anipose(tmp_path), 'name = "B"', 'name = "B"\nrotation_count = -1')
    edited(path, str(samples.TURNS[2].tolist()), '"null"')
    calibration = read_calibration(edited(path, str(samples.SHIFTS[2].tolist()), '"null"'))
    assert (calibration.rolls_deg, calibration.unposed) == ({"B": 90}, ["C"])


def test_a_folder_of_lenses_is_named_by_its_files(tmp_path):
    samples.camera_info(tmp_path, "alpha")
    (tmp_path / "bravo.yaml").write_text(yaml.safe_dump(samples.info_fields()) + "---\n")
    (tmp_path / "params.yaml").write_text("rate: 30")
    cameras = read_cameras(tmp_path)
    assert [camera.name for camera in cameras] == ["alpha", "bravo"]
    for camera in cameras:
        np.testing.assert_allclose(camera.project(IN_FIRST_CAMERA), pixel(0))


def test_a_rig_file_adds_poses_to_lens_files(tmp_path):
    cameras = {}
    for index, name in enumerate("ab"):
        place = np.linalg.inv(pose(index))
        turn = Rotation.from_matrix(place[:3, :3]).as_quat().tolist()
        cameras[name] = {
            "lens": samples.camera_info(tmp_path, f"lens {index}").name,
            "camera_to_world": {"quaternion": turn, "translation": place[:3, 3].tolist()},
        }
    text = yaml.safe_dump({"format_version": 1, "cameras": cameras})
    (tmp_path / "rig.yaml").write_text(text)
    check(tmp_path / "rig.yaml", ["a", "b"])
    with pytest.raises(InputError, match="names the lens file"):
        rig_from_text(text)


def test_a_matrix_from_matlab_is_not_misread(tmp_path):
    with pytest.raises(InputError, match="transposed"):
        read_rig(edited(samples.anipose(tmp_path), str(K.tolist()), str(K.T.tolist())))
