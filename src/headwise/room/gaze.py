"""What each head points at."""

import math
from dataclasses import dataclass

import numpy as np

from headwise.arrays import Floats
from headwise.geometry.angles import direction, pan_and_tilt, separation
from headwise.records import positions

NOTHING = 0
_INTERVAL_SHARE = 0.35  # of pan's interval, which widens the cone
_WIDEST_INTERVAL = math.radians(60)  # beyond this, nobody can say where a head points
_FAR_HANDICAP = 0.6  # of two things in line, the nearer blocks the view
_KEEP = 1.15  # a look lasts until the head leaves a cone so much wider
_SWEEP_SPEED, _SWEEP_MEMORY_S = math.radians(125), 0.07


@dataclass
class _Look:
    facing: Floats
    at: int = NOTHING


class Gaze:
    """Follows looks over time. They are people's ids, or −1, −2 and so on for the targets."""

    def __init__(self, targets: Floats, cone: float) -> None:
        self._targets, self._cone = targets, cone
        self._looks: dict[int, _Look] = {}

    def step(self, states: np.ndarray, dt: float) -> list[int]:
        ids, heads = states["id"].tolist(), positions(states)
        names = ids + list(range(-1, -len(self._targets) - 1, -1))
        reach = np.vstack([heads, self._targets]) - heads[:, None]
        (pans, tilts), ranges = pan_and_tilt(reach), np.linalg.norm(reach, axis=-1)
        own_tilts = np.nan_to_num(states["tilt"])
        intervals = np.nan_to_num(states["pan_interval"])
        misses = np.hypot(
            separation(pans, states["pan"][:, None]) * np.cos(tilts),
            tilts - own_tilts[:, None],
        ) / np.hypot(self._cone, _INTERVAL_SHARE * intervals[:, None])
        np.fill_diagonal(misses, np.inf)
        misses[intervals > _WIDEST_INTERVAL] = np.inf

        facings = direction(states["pan"], own_tilts)
        self._looks = {i: self._looks.get(i) or _Look(f) for i, f in zip(ids, facings, strict=True)}
        handicaps = _FAR_HANDICAP * np.log(ranges + 0.1)
        for id, facing, miss, handicap in zip(ids, facings, misses, handicaps, strict=True):
            look = self._looks[id]
            turn = (facing - look.facing) * -math.expm1(-dt / _SWEEP_MEMORY_S)
            look.facing = look.facing + turn
            if look.at in names:
                miss[names.index(look.at)] /= _KEEP
            nearest = (
                names[np.where(miss < 1, miss + handicap, np.inf).argmin()]
                if miss.min() < 1
                else NOTHING
            )
            # A head that sweeps past somebody does not look at them.
            is_sweeping = np.linalg.norm(turn) > _SWEEP_SPEED * dt
            look.at = NOTHING if is_sweeping and nearest != look.at else nearest
        return [self._looks[id].at for id in ids]
