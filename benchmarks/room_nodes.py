"""The room's nodes under live load: raw 4 × 720p at 30 Hz from another process.

Prints the rate of poses, their age since the images' stamp, and each process's memory and CPU.
Linux only. Run it on an idle machine:

    python benchmarks/room_nodes.py [--seconds 20] [--split] [--model FILE]
"""

import argparse
import itertools
import os
import tempfile
import time
from pathlib import Path

import numpy as np
from geometry_msgs.msg import PoseArray
from rclpy.serialization import serialize_message
from sensor_msgs.msg import Image

from headwise.formats.calibration import read_rig, write_rig
from headwise.formats.images import header_stamp_ns
from headwise.messages import topics
from headwise.nodes.listener import listening
from headwise.nodes.messages import header, image_message
from headwise.nodes.middleware import private_domain
from headwise.nodes.room_graph import ROOM
from headwise.nodes.runner import running
from headwise.records import NANOSECONDS
from headwise.simulation.party import Party
from headwise.training.pan import cached_model

PEOPLE, CLIP_S, SETTLING_S = 6, 2.0, 3.0
STAMP_BYTES = slice(4, 12)  # seconds and nanoseconds follow CDR's four-byte header


def serialized_clip(party):
    """Ready for the wire, so that the cameras take little of the cores that are measured."""
    return [
        {
            f.camera: bytearray(serialize_message(image_message(f.image, header(0, ""))))
            for f in frames
        }
        for frames in (frame_set.frames for frame_set, _ in party)
    ]


def play(clip, cameras, rate_hz, seconds):
    """Forwards and backwards, so that nobody jumps. Returns the stamps that were sent."""
    stamps_ns, started = [], time.monotonic()
    moments = itertools.cycle(clip + clip[-2:0:-1])
    for index, images in zip(range(round(seconds * rate_hz)), moments, strict=False):
        time.sleep(max(0, started + index / rate_hz - time.monotonic()))
        stamps_ns.append(time.time_ns())
        for name, data in images.items():
            data[STAMP_BYTES] = np.array(divmod(stamps_ns[-1], NANOSECONDS), "<u4").tobytes()
            cameras[name].publish(bytes(data))
    return stamps_ns


def cpu_seconds(pid):
    fields = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


def memory_mb(pid):
    """`Pss` counts only a process's share of the libraries that several have loaded."""
    files = (Path(f"/proc/{pid}/{name}") for name in ("status", "smaps_rollup"))
    lines = (line for file in files for line in file.read_text().splitlines())
    pairs = (line.split() for line in lines if line.endswith("kB"))
    return {name.rstrip(":"): int(size) / 1024 for name, size, _ in pairs}


def print_processes(pids, cores, cameras, word="camera"):
    columns = {"peak MB": "VmHWM", "heap MB": "RssAnon", "code MB": "RssFile"}
    columns |= {"shared MB": "RssShmem", "PSS MB": "Pss"}
    print(f"\n{'process':40} {'cores':>6}", *(f"{title:>10}" for title in columns))
    for name, pid in pids.items():
        size = memory_mb(pid)
        print(f"{name:40} {cores[name]:6.2f}", *(f"{size[key]:10.0f}" for key in columns.values()))
    nodes = sum(cores[name] for name, pid in pids.items() if pid != os.getpid())
    print(f"all nodes: {nodes:.2f} cores, or {nodes / cameras:.2f} for each {word}")


def measure(party, processes, seconds):
    clip, ages_ms = serialized_clip(party), {}

    def note_age(poses):
        stamp_ns = header_stamp_ns(poses)
        ages_ms[stamp_ns] = (time.time_ns() - stamp_ns) / 1e6

    with private_domain(), listening() as node, running(processes, "warn") as graph:
        node.create_subscription(PoseArray, topics.HEAD_POSES, note_age, 100)
        cameras = {
            name: node.create_publisher(Image, topics.camera_topic(name), 5)
            for name in party.rig.names
        }
        while not (ages_ms or graph.has_ended()):
            play(clip, cameras, party.rate_hz, 1.0)
        play(clip, cameras, party.rate_hz, SETTLING_S)

        pids = {"+".join(process.nodes): child.pid for process, child in graph.children}
        pids["(cameras and listener)"] = os.getpid()
        before = {name: cpu_seconds(pid) for name, pid in pids.items()}
        stamps_ns = play(clip, cameras, party.rate_hz, seconds)
        elapsed_s = (stamps_ns[-1] - stamps_ns[0]) / NANOSECONDS + 1 / party.rate_hz
        cores = {name: (cpu_seconds(pid) - before[name]) / elapsed_s for name, pid in pids.items()}
        time.sleep(1.5)  # for the last poses, and one more report

        ages = [ages_ms[stamp_ns] for stamp_ns in stamps_ns if stamp_ns in ages_ms]
        print(f"sent {len(stamps_ns) / elapsed_s:.1f} Hz, poses {len(ages) / elapsed_s:.1f} Hz")
        median, p99, worst = np.percentile(ages, [50, 99, 100])
        print(f"stamp to pose: median {median:.1f} ms, p99 {p99:.1f} ms, worst {worst:.1f} ms")
        for name in sorted(node.statuses):
            if step_ms := node.values(name).get("mean_step_ms"):
                print(f"{name}: {step_ms} ms a step")
        print_processes(pids, cores, len(cameras))


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--seconds", type=float, default=20.0)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--split", action="store_true", help="a process for every node")
    parser.add_argument("--model", default="", help="a pan model for the seed's rig")
    arguments = parser.parse_args()

    party = Party(arguments.seed, PEOPLE, CLIP_S)
    with tempfile.TemporaryDirectory() as scratch:
        calibration = Path(scratch, "rig.yaml")
        write_rig(calibration, party.rig)
        if not arguments.model:
            cached_model(read_rig(calibration))
        options = {"calibration": calibration, "model": arguments.model, "split": arguments.split}
        options["frames"] = False  # it needs tf2_ros, which pip cannot install
        measure(party, ROOM.configure(None, options)[1], arguments.seconds)


if __name__ == "__main__":
    main()
