"""A swarm split over two network namespaces, which stand for two machines on one cable.

One holds the emulated drones with their camera and face nodes, and the other the fusion. Prints
the rate and age of the drones' places, the traffic between the two, and each process's CPU.
It needs Linux, root and iproute2. Run it on an idle machine:

    python benchmarks/swarm_namespaces.py [--seconds 15] [--drones 4] [--cache DIR]
"""

import argparse
import ctypes
import json
import os
import signal
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack, contextmanager
from pathlib import Path

import numpy as np
from room_nodes import print_processes
from swarm_nodes import SETTLING_S, add_options, clip_files, observe, print_ages

from headwise.ardrone.emulator.clip import Clip
from headwise.ardrone.emulator.process import EmulatorProcess
from headwise.nodes.listener import listening
from headwise.nodes.runner import running
from headwise.nodes.swarm_file import write_swarm_file
from headwise.nodes.swarm_graph import FUSION, SWARM
from headwise.nodes.swarm_watch import SwarmWatch

CABLE, START_UP_S = "cable", 120.0
CLONE_NEWNET = 0x40000000  # from linux/sched.h


def ip(*arguments):
    run = subprocess.run(["ip", *arguments], capture_output=True, text=True)
    if run.returncode:
        sys.exit(f"ip {' '.join(arguments)}: {run.stderr.strip()}; run this as root")
    return run.stdout


@contextmanager
def two_machines():
    """Namespaces that reach each other and nothing else. Removing them removes the cable."""
    names = [f"headwise-{os.getpid()}-{side}" for side in ("drones", "fusion")]
    with ExitStack() as stack:
        for name in names:
            ip("netns", "add", name)
            stack.callback(ip, "netns", "delete", name)
        ip("-n", names[0], "link", "add", CABLE, "type", "veth", "peer", CABLE, "netns", names[1])
        for number, name in enumerate(names, 1):
            ip("-n", name, "address", "add", f"192.0.2.{number}/24", "dev", CABLE)
            for device in ("lo", CABLE):
                ip("-n", name, "link", "set", device, "up")
            ip("-n", name, "route", "add", "224.0.0.0/4", "dev", CABLE)  # DDS's discovery
        yield names


def enter(namespace):
    """For this thread, and for the threads and processes that it starts from now on."""
    with Path("/run/netns", namespace).open() as handle:
        if ctypes.CDLL(None, use_errno=True).setns(handle.fileno(), CLONE_NEWNET):
            sys.exit(f"cannot enter {namespace}: {os.strerror(ctypes.get_errno())}")


def cable_bytes(namespace):
    """Sent and received so far, with all headers."""
    (link,) = json.loads(ip("-n", namespace, "-json", "-stats", "link", "show", CABLE))
    return np.array([link["stats64"][way]["bytes"] for way in ("tx", "rx")])


def video_bytes_per_s(path):
    clip = Clip.load(path)
    return sum(map(len, clip.payloads["720p"])) * clip.fps / len(clip)


def measure(clips, config, seconds):
    def start(only):
        processes = SWARM.configure(config, {"frames": False, "only": only})[1]
        return stack.enter_context(running(processes, "error"))

    with ExitStack() as stack:
        near, far = stack.enter_context(two_machines())
        enter(near)
        drones = {name: stack.enter_context(EmulatorProcess(path)) for name, path in clips.items()}
        write_swarm_file(config, {name: e.settings.for_client() for name, e in drones.items()})
        cameras = start(",".join(clips))

        enter(far)
        os.environ["FASTDDS_BUILTIN_TRANSPORTS"] = "UDPv4"  # shared memory would skip the cable
        fusion = start(FUSION)
        watch = SwarmWatch(stack.enter_context(listening()), [])

        def are_all_placed():
            return set(clips) <= {name for t in list(watch.drones) for name in t.rows["drone"]}

        deadline = time.monotonic() + START_UP_S
        cameras.wait(lambda: are_all_placed() or fusion.has_ended() or time.monotonic() > deadline)
        if not are_all_placed():
            sys.exit("not every drone was placed; check that UDP and multicast are not filtered")
        time.sleep(SETTLING_S)

        before, started = cable_bytes(near), time.monotonic()
        span = observe(cameras.children + fusion.children, watch, seconds)
        sent, received = (cable_bytes(near) - before) / (time.monotonic() - started) / len(clips)
        for name, path in clips.items():
            print(
                f"{name}: placed {span.placed_hz(name):.1f} Hz, "
                f"H.264 {video_bytes_per_s(path) / 1e3:.0f} kB/s"
            )
        print_ages(watch, span)
        print(
            f"on the cable for each drone, diagnostics included: {sent / 1e3:.1f} kB/s to the "
            f"fusion, {received / 1e3:.1f} kB/s back"
        )
        print_processes(span.pids, span.cores, len(clips), "drone")


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    add_options(parser)
    arguments = parser.parse_args()
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(143))  # so that the namespaces are removed
    for name in [name for name in os.environ if name.startswith(("ROS_", "FASTDDS", "FASTRTPS"))]:
        del os.environ[name]
    with tempfile.TemporaryDirectory() as scratch:
        clips = clip_files(arguments.cache or Path(scratch), arguments.drones)
        measure(clips, Path(scratch, "swarm.yaml"), arguments.seconds)


if __name__ == "__main__":
    main()
