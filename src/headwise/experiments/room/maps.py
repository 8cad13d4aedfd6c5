"""Which regions look alike, and which end up sharing weights."""

from itertools import combinations

import numpy as np

from headwise.arrays import Floats
from headwise.experiments.room.heads import REGIONS, RIG, VIEWS, region_graph
from headwise.experiments.sheets import Sheet
from headwise.learning.fega_mtl import FegaMtl

_CELLS = np.column_stack(np.divmod(np.arange(len(REGIONS)), REGIONS.side)[::-1])
CENTRES: Floats = REGIONS.bounds[0] + (_CELLS + 0.5) * np.ptp(REGIONS.bounds, axis=0) / REGIONS.side
_BORDERS = [
    (first, second)
    for first, second in combinations(range(len(REGIONS)), 2)
    if np.abs(_CELLS[first] - _CELLS[second]).sum() == 1
]


def similarity_sheet() -> Sheet:
    """γ from the corner of the last camera, without and with it, and from the first camera's."""
    first, *_, last = np.linalg.norm(CENTRES - RIG.positions[:, None, :2], axis=2).argmin(axis=1)
    cases = (
        ("From the corner without a camera", VIEWS - 1, last),
        ("From a camera's corner", VIEWS - 1, first),
        ("With a camera added there", VIEWS, last),
    )
    return [
        {
            "case": case,
            "views": views,
            "origin": origin,
            "region": region,
            "similarity": 1.0 if region == origin else similarity,
        }
        for case, views, origin in cases
        for region, similarity in enumerate(region_graph(views)[origin])
    ]


def cluster_sheet(model: FegaMtl, views: int) -> Sheet:
    """A row for each border between two regions, with the share of S that is equal across it.

    Whole clusters need all of S equal. Loose ones need as much as the median border has.
    """
    shares = [np.mean(model.shared[first] == model.shared[second]) for first, second in _BORDERS]
    whole, loose = model.clusters(), model.clusters(float(np.median(shares)))
    return [
        {
            "views": views,
            "first": first,
            "second": second,
            "nearest_camera_m": np.linalg.norm(
                CENTRES[[first, second]].mean(axis=0) - RIG.positions[:views, :2], axis=1
            ).min(),
            "equal_share": share,
            "first_cluster": whole[first],
            "second_cluster": whole[second],
            "first_loose_cluster": loose[first],
            "second_loose_cluster": loose[second],
        }
        for (first, second), share in zip(_BORDERS, shares, strict=True)
    ]
