"""The floor's regions, and the two graphs that FEGA-MTL shares weights along."""

from dataclasses import dataclass

import numpy as np

from headwise.arrays import Floats, Ints
from headwise.geometry.angles import PAN_CLASSES

GRID_SIDE = 5
_MIN_SIMILARITY = 0.1
_WEAKEST_BRIDGE = 0.15
_SAMPLE_SPOTS = np.array([(0.25, 0.25), (0.25, 0.75), (0.75, 0.25), (0.75, 0.75)])


@dataclass(frozen=True, eq=False)
class Regions:
    """A uniform grid over `bounds` (lowest and highest x and y), numbered along x first."""

    bounds: Floats
    side: int = GRID_SIDE

    def __len__(self) -> int:
        return self.side**2

    def index(self, points: Floats) -> Ints:
        """The region of each point; one outside the grid takes the nearest."""
        shares = (points[..., :2] - self.bounds[0]) / (self.bounds[1] - self.bounds[0])
        cells = np.clip(shares * self.side, 0, self.side - 1).astype(int)
        return cells[..., 1] * self.side + cells[..., 0]

    def similarity(self, cameras: Floats, head_z: float) -> Floats:
        """γ for each pair of regions, 0 where they share no edge.

        Moving a sphere hides the share θ/π of what a camera saw of it, where θ is the angle
        between the two lines of sight. Lengths are in room diagonals.
        """
        size = self.bounds[1] - self.bounds[0]
        cells = np.column_stack(np.divmod(np.arange(len(self)), self.side)[::-1])
        floor = (self.bounds[0] + (cells[:, None] + _SAMPLE_SPOTS) * size / self.side).reshape(
            -1, 2
        )
        spots = np.column_stack([floor, np.full(len(floor), head_z)])
        moved = np.linalg.norm(floor[:, None] - floor, axis=-1) / np.linalg.norm(size)
        sights = spots - cameras[:, None]
        sights /= np.linalg.norm(sights, axis=-1, keepdims=True)
        lost = np.arccos(np.clip(sights @ sights.swapaxes(1, 2), -1, 1)) / np.pi
        both_ways = 2 * (moved + lost).sum(axis=0)
        distortion = both_ways.reshape(len(self), -1, len(self), len(_SAMPLE_SPOTS)).mean(
            axis=(1, 3)
        )
        from scipy.sparse.csgraph import minimum_spanning_tree  # which a node never needs

        # With many or near cameras, σ = 1 would cut regions off; it then grows until none is.
        bridge = minimum_spanning_tree(distortion).max() if len(self) > 1 else 0.0
        similarity = np.exp(-distortion / max(1.0, bridge / -np.log(_WEAKEST_BRIDGE)))
        np.fill_diagonal(similarity, 0)
        return np.where(similarity >= _MIN_SIMILARITY, similarity, 0.0)


def pose_graph() -> Floats:
    """β: 1 between neighbouring pan classes, around the circle."""
    following = np.roll(np.eye(PAN_CLASSES), 1, axis=1)
    return following + following.T
