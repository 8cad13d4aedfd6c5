"""A room's recording, opened with its rig."""

from dataclasses import replace
from pathlib import Path

from headwise.errors import InputError
from headwise.formats.calibration import read_rig
from headwise.formats.recording import Recording, open_recording
from headwise.geometry.rig import MIN_CAMERAS, Rig


def open_room(footage: Path, calibration: Path) -> tuple[Recording, Rig]:
    """The recording, and the rig of the cameras in it, at their recorded sizes."""
    rig = read_rig(calibration)
    recording = open_recording(footage, rig.cameras)
    if len(recording.cameras) < MIN_CAMERAS:
        raise InputError(
            f"{footage} shows only {recording.cameras[0].name}; a room needs a bag or a folder "
            f"with at least {MIN_CAMERAS} of {', '.join(rig.names)}"
        )
    return recording, replace(rig, cameras=recording.cameras)
