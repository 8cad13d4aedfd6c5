"""The stage that tells who looks at whom or at what, and who talks with whom."""

import math
from collections.abc import Iterator

import numpy as np

from headwise.arrays import Floats
from headwise.geometry.rig import Rig
from headwise.records import NANOSECONDS, Table, positions
from headwise.room.gaze import Gaze
from headwise.room.groups import Groups
from headwise.room.settings import AttentionSettings
from headwise.room.tables import ATTENTION


class Attention:
    """`head_states` in, `attention` out."""

    def __init__(self, rig: Rig, settings: AttentionSettings | None = None) -> None:
        settings = settings or AttentionSettings()
        self._gaze = Gaze(_target_points(rig), math.radians(settings.gaze_cone))
        self._groups = Groups(settings.talking_distance)
        self._stamp_ns: int | None = None

    def step(self, states: Table) -> Table:
        dt = 0.0 if self._stamp_ns is None else abs(states.stamp_ns - self._stamp_ns) / NANOSECONDS
        self._stamp_ns = states.stamp_ns
        rows = np.zeros(len(states.rows), ATTENTION)
        rows["id"] = states.rows["id"]
        looks = dict(zip(rows["id"].tolist(), self._gaze.step(states.rows, dt), strict=True))
        rows["person"] = [max(at, 0) for at in looks.values()]
        rows["target"] = [max(-at, 0) for at in looks.values()]
        rows["mutual"] = [looks.get(at) == id for id, at in looks.items()]
        rows["group"] = self._groups.step(states.rows, dt)
        return Table(states.stamp_ns, rows)


def looked_at(row: np.void, rig: Rig) -> str:
    """The id or the target's name that an `ATTENTION` row looks at; empty for neither."""
    return sorted(rig.targets)[row["target"] - 1] if row["target"] else str(row["person"] or "")


def sight_lines(
    states: np.ndarray, attention: np.ndarray, rig: Rig
) -> Iterator[tuple[np.void, Floats]]:
    """Each row that looks at something, with the two ends of its line of sight."""
    heads, targets = (
        dict(zip(states["id"].tolist(), positions(states), strict=True)),
        _target_points(rig),
    )
    for row in attention:
        end = (
            targets[row["target"] - 1]
            if 0 < row["target"] <= len(targets)
            else heads.get(row["person"])
        )
        if row["id"] in heads and end is not None:
            yield row, np.stack([heads[row["id"]], end])


def group_members(attention: np.ndarray) -> list[tuple[int, ...]]:
    """The ids in each conversation."""
    groups = np.unique(attention["group"][attention["group"] > 0])
    return [
        tuple(sorted(attention["id"][attention["group"] == group].tolist())) for group in groups
    ]


def _target_points(rig: Rig) -> Floats:
    return np.reshape([rig.targets[name] for name in sorted(rig.targets)], (-1, 3)).astype(float)
