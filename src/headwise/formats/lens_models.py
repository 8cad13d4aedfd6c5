"""Lens models by their ROS names."""

import numpy as np

from headwise.errors import InputError
from headwise.geometry.camera import Camera

_COEFFICIENT_COUNTS = {"plumb_bob": 5, "rational_polynomial": 8, "equidistant": 4}


def is_fisheye(model: str, camera_name: str) -> bool:
    """Whether a distortion model is the equidistant one. An empty name means plumb-bob."""
    if model and model.lower() not in _COEFFICIENT_COUNTS:
        raise InputError(
            f"camera {camera_name} has the unknown distortion model {model!r}; "
            f"calibrate it with one of {', '.join(_COEFFICIENT_COUNTS)}"
        )
    return model.lower() == "equidistant"


def lens_model(camera: Camera) -> tuple[str, list[float]]:
    """A camera's distortion model, and exactly as many coefficients as that model has."""
    if camera.fisheye:
        model = "equidistant"
    else:
        model = "rational_polynomial" if camera.distortion[5:].any() else "plumb_bob"
    count = _COEFFICIENT_COUNTS[model]
    return model, np.pad(camera.distortion, (0, count))[:count].tolist()
