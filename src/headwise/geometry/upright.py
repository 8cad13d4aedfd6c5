"""Which way is up, in a world frame that may be any, judged from how cameras are mounted."""

from collections.abc import Mapping, Sequence

import numpy as np

from headwise.arrays import Floats
from headwise.errors import InputError
from headwise.geometry.camera import Camera
from headwise.geometry.rig import UP

OPTICAL_AXES = np.array([[0.0, 0.0, 1.0], [-1.0, 0.0, 0.0], [0.0, -1.0, 0.0]])
"""Takes an optical frame's vectors to those of the body that it looks out of (REP-103)."""

_STEEPEST_PITCH = np.radians(60)
_PITCH_WEIGHT = 0.02  # cameras are often pitched on purpose, and seldom rolled


def level_axes(up: str, cameras: Sequence[Camera], rolls_deg: Mapping[str, float]) -> Floats:
    """Rows pan's zero, left of that, and up. `up` is an axis such as `-y`, or `auto`."""
    if up == "auto":
        upward = estimate_up(cameras, rolls_deg)
    else:
        upward = np.eye(3)["xyz".index(up[-1])] * (-1 if up.startswith("-") else 1)
    axis = np.eye(3)[0 if abs(upward[0]) < 0.7 else 1]
    zero = axis - (axis @ upward) * upward
    zero /= np.linalg.norm(zero)
    return np.stack([zero, np.cross(upward, zero), upward])


def estimate_up(cameras: Sequence[Camera], rolls_deg: Mapping[str, float]) -> Floats:
    """z, if most cameras are upright about it. Otherwise, what leaves their horizons level.

    `rolls_deg` says how far upright people lean clockwise, for cameras that are on their sides.
    """
    rolls = np.radians([rolls_deg.get(camera.name, 0.0) for camera in cameras])[:, None]
    right, down, forward = np.reshape([c.rotation for c in cameras], (-1, 3, 3)).swapaxes(0, 1)
    horizons = np.cos(rolls) * right + np.sin(rolls) * down
    tops = np.cross(horizons, forward)
    if not cameras or np.mean(tops @ UP > np.cos(_STEEPEST_PITCH)) > 0.5:
        return UP
    up = np.linalg.eigh(horizons.T @ horizons + _PITCH_WEIGHT * forward.T @ forward)[1][:, 0]
    return up if up @ tops.sum(axis=0) > 0 else -up


def require_z_up(cameras: Sequence[Camera]) -> None:
    """Refuse a frame in which cameras are not upright and also look upwards, as no room's do."""
    rises = np.array([camera.rotation[2] @ UP for camera in cameras])
    if estimate_up(cameras, {}) is not UP and (rises.max() > 0.5 or rises.mean() > 0.15):
        steepest = cameras[int(rises.argmax())]
        raise InputError(
            f"the calibration's z axis does not point up, as {steepest.name} looks along it; "
            "give the cameras' poses in a frame with z up"
        )
