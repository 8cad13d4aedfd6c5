from types import SimpleNamespace

import cv2
import numpy as np
import pytest
from calibration_samples import SIZE, D, K, info_message

from headwise.errors import InputError
from headwise.formats.camera_info import camera_from_info

POINT = np.array([0.5, -0.3, 2.0])
RAW_PIXEL = cv2.projectPoints(POINT, np.zeros(3), np.zeros(3), K, D)[0].ravel()
REGION = {"x_offset": 200, "y_offset": 100, "width": 800, "height": 400}


def test_the_region_is_cut_out_before_binning():
    camera = camera_from_info(info_message(roi=REGION, binning_x=2, binning_y=4), "a")
    assert (camera.width, camera.height) == (400, 100)
    np.testing.assert_allclose(camera.project(POINT), (RAW_PIXEL - (200, 100)) / (2, 4))


def test_a_rectified_lens_follows_opencvs_rectification_map():
    turn = cv2.Rodrigues(np.array([0.02, -0.05, 0.01]))[0]
    info = info_message(r=turn.ravel().tolist())
    camera = camera_from_info(info, "a", rectified=True)
    maps = cv2.initUndistortRectifyMap(K, D, turn, np.reshape(info.p, (3, 4)), SIZE, cv2.CV_32FC1)
    at = tuple(camera.project(POINT))
    source = [cv2.getRectSubPix(axis, (1, 1), at).item() for axis in maps]
    np.testing.assert_allclose(source, RAW_PIXEL, atol=0.02)


def test_a_rectified_stream_needs_p_but_not_r():
    camera = camera_from_info(info_message(r=[0] * 9, roi=REGION), "a", rectified=True)
    np.testing.assert_allclose(camera.project([0, 0, 1]), (440, 260))
    with pytest.raises(InputError, match="blank projection"):
        camera_from_info(info_message(p=[0] * 12), "a", rectified=True)


def test_ros_1_spells_its_fields_in_capitals():
    fields = vars(info_message())
    info = SimpleNamespace(**{k.upper() if len(k) == 1 else k: v for k, v in fields.items()})
    np.testing.assert_allclose(camera_from_info(info, "a").project(POINT), RAW_PIXEL)
