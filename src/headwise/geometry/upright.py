"""Which way is up, in a world frame that may be any, judged from how cameras are mounted."""

from collections.abc import Mapping, Sequence

import numpy as np

from headwise.arrays import Floats
from headwise.errors import InputError
from headwise.geometry.aim import aim_point
from headwise.geometry.angles import separation
from headwise.geometry.camera import Camera
from headwise.geometry.level import Level, axes_about, parse_up
from headwise.geometry.rig import UP

OPTICAL_AXES = np.array([[0.0, 0.0, 1.0], [-1.0, 0.0, 0.0], [0.0, -1.0, 0.0]])
"""Takes an optical frame's vectors to those of the body that it looks out of (REP-103)."""

_STEEPEST_PITCH = np.radians(60)
_PITCH_WEIGHT = 0.02  # cameras are often pitched on purpose, and seldom rolled
_CARELESS_ROLL, _SLIGHT_RISE, _STEEPEST_RISE = np.radians([12.0, 3.0, 20.0])
_USUAL_AIM_M, _AIM_SLACK_M = 1.2, 0.5


def level_axes(up: str, cameras: Sequence[Camera], rolls_deg: Mapping[str, float]) -> Floats:
    """Rows pan's zero, left of that, and up. `up` is an axis such as `-y`, or `auto`."""
    return axes_about(estimate_up(cameras, rolls_deg) if up == "auto" else parse_up(up))


def level_about(up: Floats, cameras: Sequence[Camera], source: str) -> Level:
    """A frame with z up is left alone. In any other, the floor is put below the cameras' aim.

    If that is near zero along an axis, as in most y-up frames, zero is the better guess.
    """
    x, y, z = up.tolist()
    if z == 1:
        return Level((x, y, z), 0.0, source)
    floor = round(float(aim_point(cameras) @ up) - _USUAL_AIM_M, 2)
    is_own_floor = np.abs(up).max() == 1 and abs(floor) < _AIM_SLACK_M
    return Level((x, y, z), 0.0 if is_own_floor else floor, source)


def estimate_up(cameras: Sequence[Camera], rolls_deg: Mapping[str, float]) -> Floats:
    """z, if most cameras are upright about it. Otherwise, what leaves their horizons level.

    `rolls_deg` says how far upright people lean clockwise, for cameras that are on their sides.
    """
    rolls = known_rolls(cameras, rolls_deg)
    tops = np.cross(horizons(cameras, rolls), forwards(cameras))
    if not cameras or np.mean(tops @ UP > np.cos(_STEEPEST_PITCH)) > 0.5:
        return UP
    return mounted_up(cameras, rolls)


def mounted_up(cameras: Sequence[Camera], rolls: Floats) -> Floats:
    """What leaves the horizons most level, if each camera is mounted at its roll."""
    level, forward = horizons(cameras, rolls), forwards(cameras)
    up = np.linalg.eigh(level.T @ level + _PITCH_WEIGHT * forward.T @ forward)[1][:, 0]
    return up if up @ np.cross(level, forward).sum(axis=0) > 0 else -up


def is_plainly_z_up(cameras: Sequence[Camera], rolls_deg: Mapping[str, float]) -> bool:
    """Whether most cameras are nearly level about z, and look down rather than up along it."""
    errors = separation(rolls_about(UP, cameras), known_rolls(cameras, rolls_deg))
    looks_down = np.mean(forwards(cameras) @ UP) < _SLIGHT_RISE
    return bool(np.median(errors) < _CARELESS_ROLL and looks_down) and could_be_up(UP, cameras)


def could_be_up(up: Floats, cameras: Sequence[Camera]) -> bool:
    """A room's cameras look level or down."""
    return bool(np.max(forwards(cameras) @ up) < np.sin(_STEEPEST_RISE))


def look_up_along_z(cameras: Sequence[Camera]) -> bool:
    """Whether they do so beyond doubt, so that z cannot be up."""
    rises = forwards(cameras) @ UP
    return bool(rises.max() > 0.5 or rises.mean() > 0.15)


def known_rolls(cameras: Sequence[Camera], rolls_deg: Mapping[str, float]) -> Floats:
    return np.radians([rolls_deg.get(camera.name, 0.0) for camera in cameras])


def rolls_about(up: Floats, cameras: Sequence[Camera]) -> Floats:
    """How far `up` leans clockwise in each image."""
    right, down, _ = (_rotations(cameras) @ up).T
    return np.arctan2(right, -down)


def horizons(cameras: Sequence[Camera], rolls: Floats) -> Floats:
    """The world direction that is level and to the right in each image."""
    right, down, _ = _rotations(cameras).swapaxes(0, 1)
    return np.cos(rolls)[:, None] * right + np.sin(rolls)[:, None] * down


def forwards(cameras: Sequence[Camera]) -> Floats:
    return _rotations(cameras)[:, 2]


def require_z_up(cameras: Sequence[Camera]) -> None:
    """Refuse a frame in which cameras are not upright and also look upwards, as no room's do."""
    if estimate_up(cameras, {}) is not UP and look_up_along_z(cameras):
        steepest = cameras[int(np.argmax(forwards(cameras) @ UP))]
        raise InputError(
            f"the calibration's z axis does not point up, as {steepest.name} looks along it; "
            "add `up` to the rig file, or level the rig with `level_rig`"
        )


def _rotations(cameras: Sequence[Camera]) -> Floats:
    return np.reshape([camera.rotation for camera in cameras], (-1, 3, 3))
