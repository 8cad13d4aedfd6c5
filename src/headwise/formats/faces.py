"""`faces.csv`, and label files with the same columns."""

import math
from pathlib import Path

import numpy as np

from headwise.face.tables import FACE_STATE
from headwise.formats.columns import Angle, Column, Count, Number
from headwise.formats.csv_file import read_csv
from headwise.formats.tables import TIME, tables_by_time
from headwise.records import Table

FACE_COLUMNS = (
    Column("source"),
    TIME,
    Count("id", default=0),
    Number("u", decimals=1),
    Number("v", decimals=1),
    Number("width", decimals=1),
    Angle("yaw_deg", "yaw"),
    Number("distance_m", "distance"),
    Number("confidence", default=math.nan, decimals=3),
    Angle("tilt_deg", "tilt", default=math.nan),
    Angle("yaw_spread_deg", "yaw_spread", default=math.nan),
    Angle("tilt_spread_deg", "tilt_spread", default=math.nan),
    Number("distance_spread_m", "distance_spread", default=math.nan),
    *(Number(axis, default=math.nan) for axis in "xyz"),
    Angle("camera_roll_deg", "camera_roll", default=0.0),
    Number("age_s", "age", default=math.nan, decimals=3),
)


def read_faces(path: Path) -> dict[str, list[Table]]:
    """Each source's tables of `FACE_STATE`, in order of time."""
    values = read_csv(Path(path), FACE_COLUMNS)
    return {
        source: tables_by_time(
            {key: column[values["source"] == source] for key, column in values.items()}, FACE_STATE
        )
        for source in np.unique(values["source"]).tolist()
    }
