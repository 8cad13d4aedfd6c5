"""The lens of a `CameraInfo`, from rclpy or rosbags alike: only its fields are used."""

from dataclasses import replace
from typing import Any

import numpy as np

from headwise.arrays import Floats
from headwise.errors import InputError
from headwise.formats.lens_models import is_fisheye
from headwise.geometry.camera import Camera


def is_calibrated(info: Any) -> bool:
    """Uncalibrated drivers send zeros."""
    return bool(_field(info, "k")[0])


def camera_from_info(info: Any, name: str, rectified: bool = False) -> Camera:
    """The lens of the raw or rectified images, after the region of interest and binning.

    A rectified lens is turned by `r` within the raw camera's optical frame. As in
    `image_geometry`, the region of interest is the same for both.
    """
    if not is_calibrated(info):
        raise InputError(
            f"camera {name} is uncalibrated, as its camera_info is blank; calibrate it, "
            "or give a calibration file"
        )
    fisheye = is_fisheye(info.distortion_model, name)
    lens = Camera(
        name, info.width, info.height, _field(info, "k"), _field(info, "d"), fisheye=fisheye
    )
    roi = info.roi
    offset = np.array([roi.x_offset, roi.y_offset])
    size = np.array([roi.width or info.width, roi.height or info.height])
    if rectified:
        lens = _rectified(lens, _field(info, "p"), _field(info, "r"))
    binning = np.array([info.binning_x or 1, info.binning_y or 1])
    matrix = lens.matrix.copy()
    matrix[:2, 2] -= offset
    matrix[:2] /= binning[:, None]
    width, height = (size // binning).tolist()
    return replace(lens, width=width, height=height, matrix=matrix)


def _rectified(raw: Camera, projection: Floats, turn: Floats) -> Camera:
    """An ideal lens, from `p` and `r`. Some drivers leave `r` blank."""
    if not projection[0]:
        raise InputError(
            f"camera {raw.name} has rectified images but a blank projection matrix; "
            "use its raw images"
        )
    rotation = turn if turn.any() else np.eye(3)
    return Camera(
        raw.name, raw.width, raw.height, projection.reshape(3, 4)[:, :3], rotation=rotation
    )


def _field(info: Any, name: str) -> Floats:
    """ROS 1 spells its matrices in capitals."""
    return np.array(getattr(info, name if hasattr(info, name) else name.upper()), dtype=float)
