"""Other tools' calibration files. Each reader turns a parsed document into a `Calibration`."""

import re
from dataclasses import replace
from types import SimpleNamespace
from typing import Any

import numpy as np

from headwise.arrays import Floats
from headwise.errors import InputError
from headwise.formats.calibration_content import Calibration
from headwise.formats.calibration_entries import Entry
from headwise.formats.calibration_rig_file import POSE_DIRECTIONS, RIG_FORMAT_VERSION
from headwise.formats.camera_info import camera_from_info
from headwise.formats.lens_models import is_fisheye
from headwise.geometry.camera import Camera, unsized

_KALIBR_MODELS = {"radtan": False, "none": False, "equidistant": True, "equi": True}  # is fisheye
_PANOPTIC_UNIT_M = 0.01
_REGION_KEYS = ("x_offset", "y_offset", "width", "height")


def parse_lens(top: Entry, default_name: str) -> Camera:
    """A ROS `camera_info` file, or what OpenCV's programs write for one camera."""
    name = top.text("camera_name") or default_name
    matrix = top.numbers(top.first_of("camera_matrix", "cameraMatrix"), 9)
    distortion = top.distortion(
        top.first_of("distortion_coefficients", "dist_coeffs", "distCoeffs")
    )
    fisheye = is_fisheye(top.text("distortion_model"), name) or top.flag("fisheye_model")
    if "cameraResolution" in top:
        width, height = top.numbers("cameraResolution", 2).tolist()
    elif "image_width" in top or "image_height" in top:
        width, height = top.number("image_width"), top.number("image_height")
    else:
        return unsized(name, matrix, distortion, fisheye)
    return Camera(name, round(width), round(height), matrix, distortion, fisheye=fisheye)


def parse_echoed_info(top: Entry, name: str) -> Camera:
    """A `CameraInfo` message, as `ros2 topic echo --once` prints it."""
    roi = Entry(top["roi"], "roi")
    info = SimpleNamespace(
        distortion_model=top.text("distortion_model"),
        k=top.numbers("k", 9),
        d=top.numbers("d"),
        roi=SimpleNamespace(**{key: round(roi.number(key)) for key in _REGION_KEYS}),
        **{key: round(top.number(key)) for key in ("width", "height", "binning_x", "binning_y")},
    )
    return camera_from_info(info, name)


def parse_tables(tables: Any, name_prefix: str) -> Calibration:
    """Pose2Sim, Anipose and Caliscope: a table for each camera, posed world to camera."""
    calibration = Calibration()
    for key, table in tables.items() if isinstance(tables, dict) else ():
        if not isinstance(table, dict):
            continue
        # Older Caliscope writes "null" for what it has not found.
        entry = Entry({name: value for name, value in table.items() if value != "null"}, key)
        if any(own in entry for own in ("distortion", "lens", *POSE_DIRECTIONS)):
            raise InputError(f"the file has no format_version; add it as {RIG_FORMAT_VERSION}")
        if not ("size" in entry or "matrix" in entry) or entry.flag("ignore"):
            continue  # metadata, a calibration board, or a camera that is switched off
        name = entry.text("name") or name_prefix + key
        entry.owner = f"camera {name}"
        camera = entry.lens(name, "size", "matrix", "distortions", entry.flag("fisheye"))
        posed = "rotation" in entry or "translation" in entry
        calibration.add(entry.posed(camera) if posed else camera, posed)
        # Caliscope counts the clockwise quarter turns that right an image.
        if "rotation_count" in entry and (turns := entry.number("rotation_count")):
            calibration.rolls_deg[name] = 180 - (180 + 90 * turns) % 360
    return calibration


def is_kalibr(top: Entry) -> bool:
    return isinstance(top.values.get("cam0"), dict) and "intrinsics" in Entry(top["cam0"], "cam0")


def parse_kalibr(top: Entry) -> Calibration:
    """The world is the IMU's frame where the chain has one, and else that of `cam0`."""
    keys = sorted(
        (k for k in top.values if re.fullmatch(r"cam\d{1,4}", k)), key=lambda k: int(k[3:])
    )
    entries = [Entry(top[key], key) for key in keys]
    has_imu = len(entries) > 1 and ("T_cam_imu" in entries[0] or "T_imu_cam" in entries[0])
    calibration = Calibration()
    pose: Floats = np.eye(4)
    for index, (entry, name) in enumerate(zip(entries, _topic_names(entries), strict=True)):
        if entry.owner != f"cam{index}":
            raise InputError(f"the chain has no cam{index}, on which later poses rest; restore it")
        if index and ("T_cn_cnm1" in entry or not has_imu):
            pose = entry.numbers("T_cn_cnm1", 16).reshape(4, 4) @ pose
        elif has_imu:
            pose = _from_imu(entry)
        camera = replace(_kalibr_lens(entry, name), rotation=pose[:3, :3], translation=pose[:3, 3])
        calibration.add(camera, posed=len(entries) > 1)
    return calibration


def _from_imu(entry: Entry) -> Floats:
    """OpenVINS rewrites the chain with the inverse, `T_imu_cam`."""
    key = entry.first_of("T_cam_imu", "T_imu_cam")
    pose = entry.numbers(key, 16).reshape(4, 4)
    if key == "T_imu_cam":
        pose[:3] = np.column_stack([pose[:3, :3].T, -pose[:3, :3].T @ pose[:3, 3]])
    return pose


def _kalibr_lens(entry: Entry, name: str) -> Camera:
    projection, model = entry.text("camera_model").lower(), entry.text("distortion_model").lower()
    if projection != "pinhole" or model not in _KALIBR_MODELS:
        raise InputError(
            f"{entry.owner} has the model {projection}-{model}, which is not supported; "
            "calibrate it with pinhole-radtan or pinhole-equi"
        )
    width, height = map(round, entry.numbers("resolution", 2).tolist())
    fu, fv, pu, pv = entry.numbers("intrinsics", 4)
    matrix = np.array([[fu, 0, pu], [0, fv, pv], [0, 0, 1]])
    distortion = np.zeros(5) if model == "none" else entry.numbers("distortion_coeffs", 4)
    return Camera(name, width, height, matrix, distortion, fisheye=_KALIBR_MODELS[model])


def _topic_names(entries: list[Entry]) -> list[str]:
    """The end of each topic's namespace, as long as it takes to tell them apart; else the keys."""
    topics = [entry.text("rostopic").removesuffix("/compressed").strip("/") for entry in entries]
    spaces = [topic.split("/")[:-1] for topic in topics]
    for length in range(1, 4):
        names = ["/".join(space[-length:]) for space in spaces]
        if all(names) and len(set(names)) == len(names):
            return names
    return [entry.owner for entry in entries]


def parse_panoptic(listed: list[Any]) -> Calibration:
    """CMU Panoptic: world to camera, in centimetres. Named as its videos are: `hd_00_03`."""
    calibration = Calibration()
    for index, values in enumerate(listed):
        entry = Entry(values, f"camera number {index + 1}")
        kind, name = entry.text("type").lower(), entry.text("name") or str(index)
        name = f"{kind}_{name}" if kind in ("hd", "vga") else name
        entry.owner = f"camera {name}"
        camera = entry.posed(entry.lens(name, "resolution", "K", "distCoef", False), "R", "t")
        calibration.add(replace(camera, translation=camera.translation * _PANOPTIC_UNIT_M), True)
    return calibration
