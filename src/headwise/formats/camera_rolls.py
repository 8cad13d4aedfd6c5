"""Which cameras lie on their sides, as far as a calibration file says."""

from collections.abc import Sequence
from pathlib import Path

from headwise.formats.calibration import read_calibration
from headwise.geometry.camera import Camera


def read_camera_rolls(path: Path, cameras: Sequence[Camera]) -> dict[str, float]:
    """Degrees that upright people lean clockwise, for those of `cameras` that are turned."""
    rolls = read_calibration(path).rolls_deg
    return {camera.name: rolls[camera.name] for camera in cameras if camera.name in rolls}
