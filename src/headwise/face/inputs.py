"""What each configuration feeds to LWPR, and the first estimate that LWPR corrects.

An estimate is a row of yaw, tilt and log distance.
"""

from dataclasses import dataclass

import numpy as np

from headwise.arrays import Floats
from headwise.face.cascades import WINDOW_M
from headwise.vision.network import HEAD_WIDTH_M

DOUBT_COLUMNS = ("joint_spread", "network_spread")  # now, and in models of version 0.1.0
COMPONENTS = 3


@dataclass(frozen=True)
class HaarInputs:
    """The paper's Sc, Sr, Sl and d. Counts enter by their roots, whose noise is about even."""

    name = "haar"
    # Regions are rescaled, so size matters little, and a wide scale lets any camera through.
    scale = (2.0, 2.0, 2.0, 20.0)

    def __call__(self, scores: np.ndarray) -> Floats:
        counts = np.sqrt([scores["Sc"], scores["Sr"], scores["Sl"]])
        return np.column_stack([*counts, np.log(scores["d"])])

    def first_estimate(self, scores: np.ndarray) -> Floats:
        level = np.zeros(len(scores))
        return np.column_stack([level, level, np.log(WINDOW_M / np.sqrt(scores["d"]))])

    def doubt(self, scores: np.ndarray, lwpr_std: Floats) -> Floats:
        """Errors are expected to be proportional to this."""
        return lwpr_std


@dataclass(frozen=True, eq=False)
class DescriptorInputs:
    """The network's yaw, tilt and spread, and the descriptor's main components."""

    projection: Floats  # descriptor size × `COMPONENTS`, to unit variance
    doubt_column: str = DOUBT_COLUMNS[0]  # the one that the model's intervals were sized on

    name = "descriptor"
    scale = (0.7, 0.7, 2.0, *[4.0] * COMPONENTS)

    @classmethod
    def fitted_to(cls, scores: np.ndarray) -> "DescriptorInputs":
        variances, axes = np.linalg.eigh(np.cov(scores["descriptor"].T))
        return cls(axes[:, -COMPONENTS:] / np.sqrt(variances[-COMPONENTS:] + 1e-9))

    def __call__(self, scores: np.ndarray) -> Floats:
        pose = [scores["network_yaw"], scores["network_tilt"], np.log(scores["network_spread"])]
        return np.column_stack([*pose, scores["descriptor"] @ self.projection])

    def first_estimate(self, scores: np.ndarray) -> Floats:
        log_distance = np.log(HEAD_WIDTH_M / np.sqrt(scores["d"]))
        return np.column_stack([scores["network_yaw"], scores["network_tilt"], log_distance])

    def doubt(self, scores: np.ndarray, lwpr_std: Floats) -> Floats:
        """Distance depends less on the picture: even a clear head may not be of average size."""
        return scores[self.doubt_column][:, None].astype(float) ** (1, 1, 0.25)


def mirrored(scores: np.ndarray) -> np.ndarray:
    """The scores that the mirror image would have had, as far as the inputs go."""
    other = scores.copy()
    other["Sr"], other["Sl"] = scores["Sl"], scores["Sr"]
    other["network_yaw"] *= -1
    return other
