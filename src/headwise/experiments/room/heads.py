"""Simulated heads that all four cameras see, from separate people for each use."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from headwise.arrays import Floats, Image, Ints
from headwise.geometry.angles import PAN_CLASSES, pan_class
from headwise.geometry.coverage import STANDING_HEAD_M, Coverage
from headwise.progress import Progress
from headwise.records import positions
from headwise.room.cells import CROP_PX, hog
from headwise.room.regions import GRID_SIDE, Regions
from headwise.simulation.rigs import random_rig
from headwise.training.pan_samples import simulated_samples

VIEWS = 4
RIG = random_rig(np.random.default_rng(0), np.array([3.3, 3.3]), VIEWS)
"""A camera in each corner. The seed of an experiment changes the people, not the room."""

_FLOOR_HALF_M = 2.0  # nearer the walls, some cameras would miss a head
_SPOTS_PER_SIDE = 4 * GRID_SIDE


def _floor() -> Coverage:
    step = 2 * _FLOOR_HALF_M / _SPOTS_PER_SIDE
    x, y = np.meshgrid(*[(np.arange(_SPOTS_PER_SIDE) + 0.5) * step - _FLOOR_HALF_M] * 2)
    return Coverage(np.column_stack([x.ravel(), y.ravel(), np.full(x.size, STANDING_HEAD_M)]), step)


FLOOR = _floor()
REGIONS = Regions(FLOOR.bounds)


def region_graph(views: int) -> Floats:
    """γ for the rig's first few cameras."""
    return REGIONS.similarity(RIG.positions[:views], STANDING_HEAD_M)


@dataclass(frozen=True, eq=False)
class Heads:
    """`head_features` rows and their true pans."""

    rows: np.ndarray
    pans: Floats

    def __len__(self) -> int:
        return len(self.pans)

    @property
    def classes(self) -> Ints:
        return pan_class(self.pans)

    @property
    def regions(self) -> Ints:
        return REGIONS.index(positions(self.rows))

    @property
    def crops(self) -> Image:
        """Each head's views in turn."""
        return np.ascontiguousarray(self.rows["crop"]).reshape(-1, CROP_PX, CROP_PX, 3)

    def with_hog(self, signed: bool) -> "Heads":
        rows = self.rows.copy()
        rows["hog"] = hog(self.crops, signed).reshape(len(self), -1)
        return replace(self, rows=rows)

    def draw(self, per_class: int, rng: Generator) -> Ints:
        """The indices of so many random heads of each class in each region, ordered by class."""
        cells = self.classes * len(REGIONS) + self.regions
        members = (np.flatnonzero(cells == cell) for cell in range(PAN_CLASSES * len(REGIONS)))
        return np.concatenate([rng.permutation(indices)[:per_class] for indices in members])


class Split(NamedTuple):
    """Training sets are drawn from the pool. No person is in two of the parts."""

    pool: Heads
    validation: Heads
    test: Heads


def simulate_heads(per_class: int, seed: int, what: str, progress: Progress) -> Heads:
    """So many heads of each class in each region, less the few that a view fails to make out."""
    samples = simulated_samples(
        RIG, per_class, seed, lambda _, done: progress(what, done), floor=FLOOR, hidden_share=0.0
    )
    is_clear = (samples.rows["visibility"] > 0).all(axis=1)
    return Heads(samples.rows[is_clear], samples.pans[is_clear])
