"""A room's recording, opened with its rig."""

from pathlib import Path

from headwise.errors import InputError
from headwise.formats.bag_calibration import read_bag_calibration
from headwise.formats.bag_source import BagSource
from headwise.formats.bag_topics import listed
from headwise.formats.calibration import read_calibration
from headwise.formats.calibration_content import Calibration
from headwise.formats.recording import Recording, open_source
from headwise.formats.sources import EVERYTHING, Selection, Source
from headwise.geometry.rig import MIN_CAMERAS, Rig


def open_room(
    footage: Path,
    calibration: Path | None = None,
    selection: Selection = EVERYTHING,
    world_frame: str = "",
) -> tuple[Recording, Rig]:
    """The recording, and the rig of the cameras in it, at their recorded sizes."""
    source, described = open_calibrated(footage, calibration, selection, world_frame)
    recording = Recording(source, described.cameras)
    if len(recording.cameras) < MIN_CAMERAS:
        names = listed(camera.name for camera in described.cameras)
        wanted = f"of {names}" if len(described.cameras) >= MIN_CAMERAS else "calibrated cameras"
        raise InputError(
            f"{footage} shows only {recording.cameras[0].name}; a room needs a bag or a folder "
            f"with at least {MIN_CAMERAS} {wanted}"
        )
    return recording, described.rig(recording.cameras)


def open_calibrated(
    footage: Path,
    calibration: Path | None = None,
    selection: Selection = EVERYTHING,
    world_frame: str = "",
) -> tuple[Source, Calibration]:
    """Footage with a calibration file or else its own, whose poses are not yet checked."""
    if calibration:
        described = read_calibration(calibration)
        if len(described.unposed) == len(described.cameras):
            described.rig()  # refuses it, which says more than any mismatch of names
        return open_source(Path(footage), described.cameras, selection), described
    source = open_source(Path(footage), (), selection)
    if not isinstance(source, BagSource):
        raise InputError(f"{footage} is video, which holds no calibration; give --calibration")
    return source, read_bag_calibration(source, world_frame)
