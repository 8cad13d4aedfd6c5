"""The Pointing'04 head pose pictures (N. Gourier, D. Hall and J. L. Crowley, 2004)."""

import csv
from dataclasses import dataclass
from pathlib import Path

from headwise.errors import InputError

HELD_OUT_PEOPLE = (3, 7, 10)
"""No packaged model trains on these people; published figures are measured on them."""


@dataclass(frozen=True)
class PointingPicture:
    """Angles are those of the marker that the person aimed at, with headwise's signs."""

    path: Path
    person: int
    series: int
    yaw_deg: float
    tilt_deg: float
    face_centre: tuple[float, float]


def read_pointing04(folder: Path) -> list[PointingPicture]:
    """List the pictures that `boxes.csv` describes."""
    index = folder / "boxes.csv"
    if not index.is_file():
        raise InputError(f"{folder} has no boxes.csv; give the folder that holds Pointing'04")
    with index.open(newline="", encoding="utf-8-sig") as stream:
        return [
            PointingPicture(
                folder / row["file"],
                int(row["person"]),
                int(row["series"]),
                -float(row["pan"]),
                float(row["tilt"]),
                (float(row["cx"]), float(row["cy"])),
            )
            for row in csv.DictReader(stream)
        ]
