"""The commands as a user waits for them: starting, a new rig's model, and files against decoding.

    python benchmarks/commands.py start|files [--data DIR] [--seconds 10]

Times are on the clock, from starting a process to its end, with all the machine's cores.
"""

import argparse
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from peers import DATA

from headwise.formats.run_file import RUN_FILES

BUDGETS_S = {"room": 0.016, "face": 0.005, "swarm": 0.005}  # a frame set, or an image
DECODE = """
import sys
from pathlib import Path
from headwise.formats.recording import open_source
source = open_source(Path(sys.argv[1]))
sum(1 for _ in source.read({name: name for name in source.streams}))
"""


def seconds(*arguments, **environment):
    started = time.perf_counter()
    command = [sys.executable, *map(str, arguments)]
    run = subprocess.run(command, env=os.environ | environment, capture_output=True, text=True)
    if run.returncode:
        sys.exit(run.stderr)
    return time.perf_counter() - started


def headwise(*arguments, **environment):
    return seconds("-m", "headwise.cli.main", *arguments, **environment)


def simulated(kind, scratch, seed, length_s):
    headwise("simulate", kind, "--seed", seed, "--seconds", length_s, "--out", scratch / kind)
    return scratch / kind / "bag", "--calibration", scratch / kind / "calibration.yaml"


def start(arguments, scratch):
    out = "--out", scratch / "out", "--overwrite"
    party, drones = (simulated(kind, scratch, arguments.seed, 0.1) for kind in ("room", "swarm"))
    headwise("room", *party, *out)  # compiles what a first run on this machine would
    headwise("face", *drones, *out)
    empty_cache = {"XDG_CACHE_HOME": str(scratch / "cache")}
    rows = [
        ("headwise --help", 0.3, 5, lambda: headwise("--help")),
        ("room, three frame sets, warm", 3, 3, lambda: headwise("room", *party, *out)),
        ("face, three frames a drone, warm", 3, 3, lambda: headwise("face", *drones, *out)),
        (
            "room, with a new rig's model",
            60,
            1,
            lambda: headwise("room", *party, *out, **empty_cache),
        ),
    ]
    print("\nStarting (simulated input; medians)")
    for name, target_s, repeats, run in rows:
        spent_s = statistics.median(run() for _ in range(repeats))
        print(f"  {name:<36}{spent_s:7.2f} s   (target: {target_s} s)", flush=True)


def files(arguments, scratch):
    party, drones = (
        simulated(kind, scratch, arguments.seed, arguments.seconds) for kind in ("room", "swarm")
    )
    lab, desk = arguments.data / "pose2sim", arguments.data / "caliscope_4cam"
    jobs = [
        ("room", "simulated bag", party),
        ("swarm", "simulated bag", drones),
        ("room", "real, Pose2Sim", (lab / "videos", "--calibration", lab / "Calib_qualisys.toml")),
        ("face", "real, Caliscope", (desk, "--calibration", desk / "camera_array.toml")),
    ]
    print("\nFile commands, in seconds; the budget is decoding and 16 ms a set or 5 ms an image")
    print(f"{'':<26}{'footage':>9}{'decoding':>9}{'budget':>9}{'command':>9}{'starting':>9}")
    for command, name, inputs in jobs:
        label = f"  {command}, {name}"
        if not inputs[0].exists():
            print(f"{label:<26}not run: {inputs[0]} is absent")
            continue
        job = command, *inputs, "--out", scratch / "out", "--overwrite"
        headwise(*job, "--end", 0.01)  # so that the model is in the cache
        starting_s, command_s = headwise(*job, "--end", 0.01), headwise(*job)
        decoding_s = seconds("-c", DECODE, inputs[0])
        run = json.loads((scratch / "out" / RUN_FILES[command]).read_text())
        steps = run["steps"] if command == "room" else sum(run["frames"].values())
        budget_s = decoding_s + steps * BUDGETS_S[command]
        figures = run["end"] - run["start"], decoding_s, budget_s, command_s, starting_s
        print(f"{label:<26}" + "".join(f"{value:9.1f}" for value in figures), flush=True)
    print("  Starting is the same command on the first frame alone, and is part of its time.")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("section", choices=("start", "files"))
    parser.add_argument("--data", type=Path, default=DATA)
    parser.add_argument("--seed", type=int, default=2000)
    parser.add_argument("--seconds", type=float, default=10.0)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        {"start": start, "files": files}[arguments.section](arguments, Path(scratch))


if __name__ == "__main__":
    main()
