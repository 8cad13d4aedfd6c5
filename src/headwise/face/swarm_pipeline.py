"""The swarm's stages, called one after another on a recording, without ROS."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from headwise.face.settings import FaceSettings
from headwise.face.swarm import SwarmFusion
from headwise.face.swarm_rounds import Round, Rounds
from headwise.face.swarm_settings import FusionSettings
from headwise.face.swarm_tables import Fix, SwarmState
from headwise.records import NANOSECONDS, Table

_LOOK_AHEAD_NS = NANOSECONDS // 2  # so that every picture has a fix on both sides
_LOOP_NS = NANOSECONDS  # a smaller step back is reordering


@dataclass(frozen=True)
class SwarmSettings(FusionSettings, FaceSettings):
    """The parameters of all three stages."""


def fuse_recording(
    fusion: SwarmFusion,
    drones: Iterable[str],
    faces: Iterable[tuple[str, Table]],
    fixes: Iterable[Fix] = (),
) -> Iterator[SwarmState]:
    """Fuse drones' `FACE_STATE` tables. Both streams are in order of time, and read as needed."""
    coming = iter(fixes)
    fix = next(coming, None)
    noted_ns: dict[str, int] = {}
    for tables in _rounds(Rounds(drones), faces):
        now_ns = max(table.stamp_ns for table in tables.values())
        while fix and fix.stamp_ns <= now_ns + _LOOK_AHEAD_NS:
            last_ns = noted_ns.get(fix.drone, fix.stamp_ns)
            if fix.stamp_ns < last_ns - _LOOP_NS <= now_ns <= last_ns + _LOOK_AHEAD_NS // 2:
                break  # the bag has looped, and the pictures are about to follow
            fusion.note(fix)
            noted_ns[fix.drone] = fix.stamp_ns
            fix = next(coming, None)
        yield fusion.step(tables)


def _rounds(rounds: Rounds, faces: Iterable[tuple[str, Table]]) -> Iterator[Round]:
    for drone, table in faces:
        yield from rounds.add(drone, table)
    yield from rounds.flush()
