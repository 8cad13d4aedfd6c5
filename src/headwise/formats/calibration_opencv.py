"""What OpenCV's sample programs and EasyMocap write with `FileStorage`, as YAML or XML."""

import numpy as np

from headwise.errors import InputError
from headwise.formats.calibration_content import Calibration
from headwise.formats.calibration_entries import Entry
from headwise.geometry.camera import Camera, unsized

_FISHEYE_MODEL, _FISHEYE_COEFFICIENTS = 1, 4


def parse_stereo(top: Entry) -> Calibration:
    """`stereo_calib`: the world is camera 1's frame, and R and T take it to camera 2's."""
    calibration = Calibration()
    posed = "R" in top or "T" in top
    for n in "12":
        keys = top.first_of(f"M{n}", f"K{n}"), f"D{n}", "image_width", "image_height"
        camera = _lens(top, f"cam{n}", *keys)
        calibration.add(top.posed(camera, "R", "T") if posed and n == "2" else camera, posed)
    return calibration


def parse_easymocap(top: Entry) -> Calibration:
    """Keys end in each camera's name. Poses are world to camera."""
    calibration = Calibration()
    for name in top.names("names"):
        distortion = top.first_of(f"dist_{name}", f"D_{name}")
        camera = _lens(top, name, f"K_{name}", distortion, f"W_{name}", f"H_{name}")
        if posed := f"T_{name}" in top:
            camera = top.posed(camera, top.first_of(f"R_{name}", f"Rot_{name}"), f"T_{name}")
        calibration.add(camera, posed)
    return calibration


def parse_multiview(top: Entry) -> Calibration:
    """`multiview_calibration.py`: every camera's values end to end, posed from the first."""
    names = top.names("cam_ids")
    count = len(names)
    sizes, matrices, shifts, turns = (
        top.numbers(key, *(count * length for length in lengths)).reshape(count, -1)
        for key, *lengths in (("image_sizes", 2), ("Ks", 9), ("Ts", 3), ("Rs", 3, 9))
    )
    is_fisheye = top.numbers("models", count) == _FISHEYE_MODEL
    coefficients = top.numbers("distortions")
    each = (len(coefficients) - _FISHEYE_COEFFICIENTS * is_fisheye.sum()) // max(
        sum(~is_fisheye), 1
    )
    lengths = np.where(is_fisheye, _FISHEYE_COEFFICIENTS, each)
    if lengths.sum() != len(coefficients) or lengths.min() < 0:
        raise InputError(f"its distortions do not divide among {count} cameras; correct them")
    calibration = Calibration()
    for n, distortion in enumerate(np.split(coefficients, np.cumsum(lengths)[:-1])):
        values = {
            "size": sizes[n],
            "K": matrices[n],
            "D": distortion,
            "R": turns[n],
            "T": shifts[n],
        }
        entry = Entry(values, f"camera {names[n]}")
        lens = entry.lens(names[n], "size", "K", "D", bool(is_fisheye[n]))
        calibration.add(entry.posed(lens, "R", "T"), posed=True)
    return calibration


def _lens(top: Entry, name: str, matrix: str, distortion: str, width: str, height: str) -> Camera:
    """These programs often leave out the image's size, or write it as -1."""
    parts = top.numbers(matrix, 9), top.distortion(distortion)
    if width not in top or top.number(width) <= 0:
        return unsized(name, *parts)
    return Camera(name, round(top.number(width)), round(top.number(height)), *parts)
