"""Emulated drones through the swarm's nodes: H.264 at 720p and 30 Hz, over the real protocol.

Prints each drone's rate of results, their age since capture, each process's memory and CPU, and
how soon a killed drone is back. Linux only. Run it on an idle machine:

    python benchmarks/swarm_nodes.py [--seconds 15] [--drones 4] [--split] [--cache DIR]
"""

import argparse
import tempfile
import time
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from room_nodes import cpu_seconds, print_processes

from headwise.ardrone.emulator.process import EmulatorProcess
from headwise.nodes.swarm_flight import swarm_running
from headwise.records import NANOSECONDS
from headwise.simulation.swarm import Swarm
from headwise.simulation.swarm_footage import swarm_clips

SEED, CLIP_S, SETTLING_S, OFF_S, PATIENCE_S = 7001, 3.0, 4.0, 1.5, 20.0


def clip_files(folder, drones):
    scene = Swarm(SEED, 1, CLIP_S, drones=drones)
    paths = {drone.name: folder / f"{drone.name}-of-{drones}.npz" for drone in scene.drones}
    if not all(path.exists() for path in paths.values()):
        folder.mkdir(parents=True, exist_ok=True)
        for name, clip in swarm_clips(scene).items():
            clip.save(paths[name])
    return paths


def stamps_ns(watch, drone, since_ns):
    """Of the drone's pictures that were answered, whether or not they showed a face."""
    stamps = np.array([table.stamp_ns for table in list(watch.faces[drone])])
    return stamps[since_ns <= stamps]


@dataclass
class Span:
    """A stretch of a flight: each process's share of a core, and the drones' places."""

    since_ns: int
    until_ns: int
    pids: dict
    cores: dict
    places: np.ndarray

    def hz(self, stamps_ns):
        count = sum(self.since_ns <= stamp_ns < self.until_ns for stamp_ns in stamps_ns)
        return count * NANOSECONDS / (self.until_ns - self.since_ns)

    def placed_hz(self, drone):
        return self.hz(self.places["stamp_ns"][self.places["drone"] == drone])


def observe(children, watch, seconds):
    pids = {f"{p.namespace} {p.label}".strip(): child.pid for p, child in children}
    before, since_ns = {name: cpu_seconds(pid) for name, pid in pids.items()}, time.time_ns()
    time.sleep(seconds)
    until_ns = time.time_ns()
    elapsed_s = (until_ns - since_ns) / NANOSECONDS
    cores = {name: (cpu_seconds(pid) - before[name]) / elapsed_s for name, pid in pids.items()}
    time.sleep(0.5)  # for the last results
    places = np.concatenate([table.rows for table in list(watch.drones)])
    return Span(since_ns, until_ns, pids, cores, places)


def print_ages(watch, span):
    median, p99, worst = np.percentile(watch.ages_ms(span.since_ns), [50, 99, 100])
    print(f"capture to place: median {median:.1f} ms, p99 {p99:.1f} ms, worst {worst:.1f} ms")


def measure_load(graph, listener, watch, seconds):
    span = observe(graph.children, watch, seconds)
    for drone, tables in watch.faces.items():
        step_ms = listener.values(f"{drone}/face_tracker: tracking").get("mean_step_ms")
        answered_hz = span.hz(table.stamp_ns for table in list(tables))
        seen_hz = span.hz(table.stamp_ns for table in list(tables) if len(table.rows))
        print(
            f"{drone}: answered {answered_hz:.1f} Hz, with a face {seen_hz:.1f} Hz, "
            f"placed {span.placed_hz(drone):.1f} Hz, {step_ms} ms to track"
        )
    print_ages(watch, span)
    print_processes(span.pids, span.cores, len(watch.faces), "drone")


def measure_restart(watch, name, emulator):
    killed_ns = time.time_ns()
    emulator.kill()
    time.sleep(OFF_S)
    started_ns = time.time_ns()
    emulator.start()
    while not len(stamps_ns(watch, name, started_ns)):
        if time.time_ns() - started_ns > PATIENCE_S * NANOSECONDS:
            raise SystemExit(f"{name} did not come back")
        time.sleep(0.01)
    back_s = (time.time_ns() - started_ns) / NANOSECONDS
    time.sleep(OFF_S)
    others = [stamps_ns(watch, drone, killed_ns) for drone in watch.faces if drone != name]
    gap_ms = max((np.diff(stamps).max() for stamps in others), default=np.nan) / 1e6
    print(f"{name} back {back_s:.2f} s after its relaunch; the others' longest gap {gap_ms:.0f} ms")


def add_options(parser):
    parser.add_argument("--seconds", type=float, default=15.0)
    parser.add_argument("--drones", type=int, default=4)
    parser.add_argument("--cache", type=Path, help="a folder for the rendered clips")


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    add_options(parser)
    parser.add_argument("--split", action="store_true", help="a process for every node")
    arguments = parser.parse_args()

    with ExitStack() as stack:
        folder = arguments.cache or Path(stack.enter_context(tempfile.TemporaryDirectory()))
        clips = clip_files(folder, arguments.drones)
        emulators = {
            name: stack.enter_context(EmulatorProcess(path)) for name, path in clips.items()
        }
        links = {name: emulator.settings.for_client() for name, emulator in emulators.items()}
        graph, listener, watch = stack.enter_context(swarm_running(links, split=arguments.split))
        time.sleep(SETTLING_S)
        measure_load(graph, listener, watch, arguments.seconds)
        print()
        for name, emulator in list(emulators.items())[:4]:
            measure_restart(watch, name, emulator)


if __name__ == "__main__":
    main()
