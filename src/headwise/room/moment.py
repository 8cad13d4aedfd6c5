"""One frame set, on the tracker's own clock."""

from dataclasses import dataclass

from headwise.arrays import Floats
from headwise.room.views import Views


@dataclass(frozen=True, eq=False)
class Moment:
    """Times are in seconds."""

    views: Views
    lags: Floats  # of each camera's image behind the set's stamp
    time: float  # since the first frame set
    dt: float  # since the last
