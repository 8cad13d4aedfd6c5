"""`swarm.csv`, and truth files with the same columns."""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np

from headwise.face.swarm_tables import DRONE_STATE, SwarmState, spreads
from headwise.formats.columns import Angle, Bearing, Column, Count, Number
from headwise.formats.csv_file import read_csv
from headwise.formats.tables import TIME, TableWriter, write_tables
from headwise.geometry.angles import direction
from headwise.records import set_positions

_SPREADS = ("angle_spread", "range_spread", "height_spread")
_HEAD = ("x", "y", "z", "pan", "tilt")

SWARM_COLUMNS = (
    TIME,
    Column("drone"),
    Bearing("angle_deg", "angle"),
    Number("range_m", "range"),
    Number("height_m", "height"),
    Count("best", default=0),
    Count("too_close", default=0),
    Count("face_id", default=0),
    Count("views", default=0),
    Angle("angle_spread_deg", "angle_spread", default=math.nan),
    Number("range_spread_m", "range_spread", default=math.nan),
    Number("height_spread_m", "height_spread", default=math.nan),
    *(Number(f"head_{axis}", default=math.nan) for axis in "xyz"),
    Bearing("head_pan_deg", "head_pan", default=math.nan),
    Angle("head_tilt_deg", "head_tilt", default=math.nan),
)


class SwarmWriter:
    def __init__(self, writer: TableWriter) -> None:
        self._writer = writer

    def write(self, state: SwarmState) -> None:
        """Each row has its own picture's time, and the fused head if there is one."""
        fused = state.operator.rows
        head = {f"head_{name}": fused[0][name] if len(fused) else math.nan for name in _HEAD}
        deviations = dict(zip(_SPREADS, spreads(state.drones.rows).T, strict=True))
        self._writer.write(state.drones, **deviations, **head)


@contextmanager
def write_swarm(path: Path) -> Iterator[SwarmWriter]:
    """A file that appears only if the block succeeds."""
    with write_tables(path, SWARM_COLUMNS) as writer:
        yield SwarmWriter(writer)


def read_swarm(path: Path) -> np.ndarray:
    """A result or truth file as `DRONE_STATE` rows. It holds only the covariance's diagonal."""
    values = read_csv(Path(path), SWARM_COLUMNS)
    rows = np.zeros(len(values[TIME.key]), DRONE_STATE)
    for name in values.keys() & set(DRONE_STATE.names or ()):
        rows[name] = values[name]
    for index, name in enumerate(_SPREADS):
        rows["covariance"][:, index, index] = values[name] ** 2
    level = np.sqrt(np.maximum(rows["range"] ** 2 - rows["height"] ** 2, 0))
    set_positions(rows, level[:, None] * direction(rows["angle"]))
    rows["z"] = rows["height"]
    return rows
