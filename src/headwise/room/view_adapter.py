"""The correction of each view's pan that models taught by version 0.1.0 carry."""

from dataclasses import dataclass

import numpy as np

from headwise.arrays import Bools, Floats
from headwise.geometry.angles import direction, pan_and_tilt
from headwise.learning.kernel_ridge import KernelRidge
from headwise.records import positions

_COLOUR_GAIN = 0.5
_WIDEST_SPREAD = 0.5
_CLEAR_SPREADS = (0.14, 0.24)  # of a head's best view: from no correction to a full one


@dataclass(frozen=True, eq=False)
class SeenViews:
    """The visible views of `head_features` rows, one after another.

    Pans are taken from the line to the camera, so that one camera's lesson serves all.
    """

    is_seen: Bools
    inputs: Floats
    bearings: Floats
    pans: Floats
    tilts: Floats
    spreads: Floats

    @classmethod
    def of(cls, rows: np.ndarray, cameras: Floats) -> "SeenViews":
        is_seen = rows["visibility"] > 0

        def seen(name: str) -> Floats:
            return rows[name].reshape(*is_seen.shape, rows[name].shape[1] // len(cameras))[is_seen]

        inputs = np.hstack([seen("descriptor"), seen("hog"), _COLOUR_GAIN * seen("colour")])
        bearings = pan_and_tilt((cameras - positions(rows)[:, None])[is_seen])[0]
        pans, tilts = pan_and_tilt(seen("facing"))
        spreads = np.minimum(rows["facing_spread"][is_seen], _WIDEST_SPREAD)
        return cls(is_seen, inputs, bearings, pans - bearings, tilts, spreads)


def adapted(rows: np.ndarray, cameras: Floats, adapter: KernelRidge) -> np.ndarray:
    """The rows with each view corrected.

    The adapter predicts a shift of pan's cosine and sine. Its unit is the view's own spread.
    A head that some view sees clearly is left alone: it is already known better than weak labels.
    """
    views, rows = SeenViews.of(rows, cameras), rows.copy()
    best = np.where(views.is_seen, rows["facing_spread"], np.inf).min(axis=1)
    need = np.interp(best, _CLEAR_SPREADS, (0, 1))[np.nonzero(views.is_seen)[0]]
    along, across = adapter.predict(views.inputs).T * views.spreads * need
    pans = np.arctan2(np.sin(views.pans) + across, np.cos(views.pans) + along) + views.bearings
    facing = np.zeros((*views.is_seen.shape, 3))
    facing[views.is_seen] = direction(pans, views.tilts)
    rows["facing"] = facing.reshape(rows["facing"].shape)
    return rows
