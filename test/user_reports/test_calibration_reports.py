from dataclasses import replace
from pathlib import Path

import calibration_samples as samples
import numpy as np
import pytest
import yaml

from headwise.errors import InputError
from headwise.formats.calibration import read_rig, rig_text, write_rig
from headwise.formats.camera_info import camera_from_info, is_calibrated
from headwise.geometry.camera_names import match_cameras
from headwise.geometry.rig import Rig
from headwise.simulation.rigs import random_rig
from headwise.vision.sightings import guess_heads

EXAMPLE = Path(__file__).parents[2] / "config" / "rig.yaml"


@pytest.mark.parametrize("scale", [100, 1000])
def test_a_rig_that_is_not_in_metres_is_refused_with_its_spacing(tmp_path, scale):
    """Pose2Sim 48."""
    cameras = [replace(c, translation=c.translation * scale) for c in read_rig(EXAMPLE).cameras]
    write_rig(tmp_path / "rig.yaml", Rig(tuple(cameras)))
    with pytest.raises(InputError, match=rf"{np.hypot(6, 5) * scale:.0f} m apart.*millimetres"):
        read_rig(tmp_path / "rig.yaml")
    assert len(read_rig(tmp_path / "rig.yaml", plausible=False).cameras) == 4


@pytest.mark.parametrize("count", [2, 3, 4, 8])
def test_inverted_poses_are_suspected_on_loading(tmp_path, caplog, count):
    """Rerun examples 54."""
    path = tmp_path / "rig.yaml"
    write_rig(path, random_rig(np.random.default_rng(count), np.array([3.0, 2.5]), count))
    read_rig(path)
    assert not caplog.text
    path.write_text(path.read_text().replace("world_to_camera", "camera_to_world"))
    read_rig(path)
    assert "may be inverted" in caplog.text


def test_a_point_behind_a_camera_has_no_pixel():
    """Rerun examples 54."""
    camera = read_rig(EXAMPLE)["cam1"]
    assert not camera.sees(camera.position - 2 * camera.rotation[2])


def test_a_lens_is_rescaled_for_half_size_frames_but_not_for_another_shape():
    """cv_camera 10."""
    camera = read_rig(EXAMPLE)["cam1"]
    full = guess_heads(camera, np.array([[900.5, 200.5]]), np.array([40.0]))
    half = guess_heads(camera.for_stream(640, 360), np.array([[450.0, 100.0]]), np.array([20.0]))
    np.testing.assert_allclose(half, full, atol=0.001)
    with pytest.raises(InputError, match=r"1280 × 720.*640 × 480"):
        camera.for_stream(640, 480)


def test_the_order_of_cameras_in_a_file_or_a_folder_changes_nothing(tmp_path):
    """Pose2Sim 169."""
    document = yaml.safe_load(EXAMPLE.read_text("utf-8"))
    document["cameras"] = dict(reversed(document["cameras"].items()))
    (tmp_path / "rig.yaml").write_text(yaml.safe_dump(document, sort_keys=False))
    rig = read_rig(tmp_path / "rig.yaml")
    assert rig_text(rig) == rig_text(read_rig(EXAMPLE))
    matched = match_cameras(["CAM_03", "camera1"], rig.cameras)
    assert [camera.name for camera in matched.values()] == ["cam3", "cam1"]


def test_blank_camera_info_is_uncalibrated_but_an_empty_d_is_no_distortion():
    """Autoware 1344."""
    blank = samples.info_message(k=[0.0] * 9, d=[], distortion_model="", width=0, height=0)
    assert not is_calibrated(blank)
    with pytest.raises(InputError, match="camera door is uncalibrated"):
        camera_from_info(blank, "door")
    ideal = camera_from_info(samples.info_message(d=[], distortion_model=""), "door")
    np.testing.assert_allclose(ideal.project([1, 1, 2]), (1050, 755))
