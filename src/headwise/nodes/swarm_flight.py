"""Emulated drones sent through the swarm's nodes in real time, on a private domain."""

import tempfile
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from headwise.ardrone.emulator.clip import Clip
from headwise.ardrone.emulator.drone import Emulator
from headwise.ardrone.emulator.settings import EmulatorSettings
from headwise.ardrone.settings import DroneSettings
from headwise.errors import InputError
from headwise.face.swarm_tables import Fix, SwarmState
from headwise.nodes.listener import Listener, listening
from headwise.nodes.middleware import private_domain
from headwise.nodes.runner import RunningGraph, running
from headwise.nodes.swarm_file import write_swarm_file
from headwise.nodes.swarm_graph import SWARM
from headwise.nodes.swarm_watch import SwarmWatch
from headwise.progress import Progress, silent
from headwise.records import NANOSECONDS, Table

_START_UP_S = 300.0  # covers compiling on a busy machine
_POWER_UP_S = 3.5  # for a drone to be found, and switched to 720p
_POSE_LEAD_S, _STRAGGLER_S = 0.01, 5.0


@dataclass(frozen=True)
class Flight:
    """The nodes' results while the clips played. Their first pictures are of `start_ns`."""

    start_ns: int
    faces: dict[str, list[Table]]
    states: list[SwarmState]
    ages_ms: list[float]


@contextmanager
def swarm_running(
    links: Mapping[str, DroneSettings], **options: Any
) -> Iterator[tuple[RunningGraph, Listener, SwarmWatch]]:
    """The graph of these drones, once every drone's results flow."""
    with tempfile.TemporaryDirectory(prefix="headwise-swarm-") as scratch:
        config = Path(scratch, "swarm.yaml")
        write_swarm_file(config, links)
        _, processes = SWARM.configure(config, {"frames": False, **options})
    # Skipped frames are routine here, and show in the rate of results.
    with private_domain(), listening() as listener, running(processes, "error") as graph:
        watch, deadline = SwarmWatch(listener, links), time.monotonic() + _START_UP_S

        def is_flowing() -> bool:
            return bool(watch.drones) and all(watch.faces.values())

        graph.wait(until=lambda: is_flowing() or time.monotonic() > deadline)
        if not is_flowing():
            faults = {status.message for status in listener.statuses.values()} - {"OK"}
            raise InputError(f"the swarm's nodes gave no result: {'. '.join(sorted(faults))}")
        yield graph, listener, watch


def fly_swarm(
    clips: Mapping[str, Clip], poses: Callable[[float], list[Fix]], progress: Progress = silent
) -> Flight:
    """Play clips of one length. `poses` is motion capture, by the time into the clips."""
    clip = next(iter(clips.values()))
    # The drones show their first picture until the nodes are up, and then restart together.
    waiting = EmulatorSettings(loop=False, start_at=time.time() + 2 * _START_UP_S)
    with ExitStack() as stack:
        drones = {name: stack.enter_context(Emulator(c, waiting)) for name, c in clips.items()}
        progress("Starting the nodes", 0.0)
        graph, _, watch = stack.enter_context(
            swarm_running({name: drone.settings.for_client() for name, drone in drones.items()})
        )
        progress("Starting the nodes", 1.0)
        start_at = time.time() + _POWER_UP_S
        for drone in drones.values():
            drone.settings = replace(drone.settings, start_at=start_at)
            drone.start()
        start_ns = round(start_at * NANOSECONDS)
        for frame in range(-round(_POWER_UP_S * clip.fps), len(clip)):
            seconds = frame / clip.fps
            fixes = poses(max(seconds, 0.0))
            time.sleep(max(start_at + seconds - _POSE_LEAD_S - time.time(), 0))
            for fix in fixes:
                watch.publish(replace(fix, stamp_ns=start_ns + round(seconds * NANOSECONDS)))
            graph.has_ended()
            progress("Flying", max(frame + 1, 0) / len(clip))
        last_ns = start_ns + round((len(clip) - 1.5) / clip.fps * NANOSECONDS)
        deadline = time.monotonic() + _STRAGGLER_S
        graph.wait(lambda: watch.drones[-1].stamp_ns > last_ns or time.monotonic() > deadline)

    since_ns = start_ns - round(NANOSECONDS / clip.fps / 2)
    return Flight(
        start_ns,
        {
            name: [t for t in tables if t.stamp_ns >= since_ns]
            for name, tables in watch.faces.items()
        },
        [state for state in watch.states() if state.drones.stamp_ns >= since_ns],
        watch.ages_ms(since_ns),
    )
