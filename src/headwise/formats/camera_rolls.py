"""Which cameras lie on their sides, as far as a calibration file says."""

from collections.abc import Sequence
from pathlib import Path

from headwise.errors import InputError
from headwise.formats.camera_names import find_camera
from headwise.formats.documents import read_document
from headwise.geometry.camera import Camera


def read_camera_rolls(path: Path, cameras: Sequence[Camera]) -> dict[str, float]:
    """Degrees that upright people lean clockwise, for the file's cameras that are turned.

    Caliscope's `rotation_count` is the number of clockwise quarter turns that right an image.
    """
    document = read_document(Path(path))
    tables = document.get("cameras", document)
    rolls = {}
    for key, table in tables.items() if isinstance(tables, dict) else ():
        if not isinstance(table, dict) or not (turns := table.get("rotation_count")):
            continue
        if not isinstance(turns, int):
            raise InputError(f"{path}: rotation_count is {turns!r}; give a whole number")
        if camera := find_camera(str(table.get("name") or key), cameras):
            rolls[camera.name] = 180.0 - (180 + 90 * turns) % 360
    return rolls
