"""Where a rig's pan model is kept between runs."""

import hashlib
import os
from pathlib import Path

import numpy as np

from headwise.errors import InputError
from headwise.geometry.rig import Rig
from headwise.room.pan_model import PanModel, camera_poses
from headwise.vision.describer import describer_fingerprint

_RECIPE_VERSION = 1  # raise it when training changes, so that cached models are built anew


def cache_path(rig: Rig) -> Path:
    lenses = [camera.focal_px for camera in rig.cameras]
    geometry = (np.round(values, 3) + 0.0 for values in (camera_poses(rig), np.array(lenses)))
    identity = (
        _RECIPE_VERSION,
        describer_fingerprint(),
        rig.names,
        *(g.tolist() for g in geometry),
    )
    folder = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "headwise"
    return folder / f"room-{hashlib.sha256(repr(identity).encode()).hexdigest()[:16]}.npz"


def kept_model(rig: Rig) -> PanModel | None:
    """None if it is absent or damaged: either way it can be made again."""
    try:
        return PanModel.load(cache_path(rig))
    except InputError:
        return None
