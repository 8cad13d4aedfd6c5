"""Features of heads whose positions are given rather than tracked, for training."""

import numpy as np

from headwise.arrays import Floats
from headwise.geometry.rig import UP
from headwise.records import set_positions
from headwise.room.appearance import MIN_PRESENCE, record_appearance
from headwise.room.features import extract_features
from headwise.room.occlusion import hidden
from headwise.room.tables import head_type
from headwise.room.views import Views
from headwise.vision.describer import Describer
from headwise.vision.sightings import look


def features_at(describer: Describer, views: Views, cameras: int, heads: Floats) -> np.ndarray:
    """`head_features` rows for these heads, in a rig of so many cameras."""
    everybody = np.arange(len(heads))
    is_free = np.zeros((len(heads), cameras), bool)
    for index, view in views.items():
        is_hidden = hidden(view.camera.position, heads, everybody, heads)
        is_free[:, index] = view.camera.sees(heads) & ~is_hidden
    people, which = np.nonzero(is_free)
    seen = look(describer, views, which, heads[people], UP)
    rows = np.zeros(len(heads), head_type(cameras))
    set_positions(rows, heads)
    record_appearance(rows, people, which, seen, np.flatnonzero(seen.found.presence > MIN_PRESENCE))
    return extract_features(views, rows)
