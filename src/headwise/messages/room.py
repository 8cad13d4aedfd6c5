"""The room's results as messages."""

from typing import Any

import numpy as np

from headwise.arrays import Floats
from headwise.geometry.angles import orientation
from headwise.messages.builder import MessageBuilder
from headwise.records import Table, positions


def head_poses(
    build: MessageBuilder, states: Table, frame_id: str, level: Floats | None = None
) -> Any:
    """From `HEAD_STATE` rows: x points out of the face, and z out of the scalp.

    Where the frame is not z-up, `level` has rows pan's zero, left and up in it.
    """
    axes = [orientation(row["pan"], np.nan_to_num(row["tilt"])) for row in states.rows]
    if level is not None:
        axes = [level.T @ head for head in axes]
    return build.poses(states.stamp_ns, frame_id, positions(states.rows), axes)
