"""A recording sent through the room's nodes in lock step, on a private domain."""

import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from headwise.errors import InputError
from headwise.messages import topics
from headwise.nodes.listener import listening
from headwise.nodes.middleware import private_domain
from headwise.nodes.room_graph import ROOM
from headwise.nodes.runner import running
from headwise.progress import Progress, silent
from headwise.records import Table
from headwise.room.tables import HEAD_STATE

_STEPS = ("head_tracker: tracking", "head_features: describing", "pan_classifier: classifying")
_STRAGGLER_S = 20.0


@dataclass(frozen=True)
class RoomReplay:
    """`step_ms` is each node's mean time for a frame set."""

    states: list[Table]
    step_ms: dict[str, float]


def replay_room(
    recording: Path, calibration: Path, stamps_ns: Sequence[int], progress: Progress = silent
) -> RoomReplay:
    """The nodes' results. `stamps_ns` are those of the recording's frame sets."""
    chosen = {"calibration": calibration, "recording": recording, "lock_step": True}
    chosen["frames"] = False
    _, processes = ROOM.configure(None, chosen)
    with private_domain(), listening() as listener, running(processes, "warn") as graph:
        states = listener.tables(topics.HEAD_STATES, HEAD_STATE)

        def is_complete() -> bool:
            progress("Running the nodes", len(states) / len(stamps_ns))
            counts = [int(listener.values(step).get("handled", 0)) for step in _STEPS]
            return min(len(states), *counts) >= len(stamps_ns)

        graph.wait(until=is_complete)
        # The player may end before the last result, or the last report, has reached us.
        deadline = time.monotonic() + _STRAGGLER_S
        while not is_complete() and time.monotonic() < deadline:
            time.sleep(0.05)
        if not is_complete() or [table.stamp_ns for table in states] != list(stamps_ns):
            raise InputError(
                f"the nodes answered {len(states)} of {len(stamps_ns)} frame sets; "
                "see their warnings above"
            )
        times_ms = {s.partition(":")[0]: float(listener.values(s)["mean_step_ms"]) for s in _STEPS}
    return RoomReplay(states, times_ms)
