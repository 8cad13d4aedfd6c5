"""Every benchmark of speed, one after another. Run it on an idle machine.

    python -m venv peers
    peers/bin/pip install -e '.[ros]' mediapipe==0.10.21 onnx cvxpy threadpoolctl
    peers/bin/python benchmarks/run.py [SECTION ...] --yunet FILE --fsanet FILE --fsanet FILE

MediaPipe 0.10.21 holds its own models, and needs numpy 1 and Python 3.12 or older; hence the
environment of its own. The other peers' models are not part of headwise. YuNet is
`onnx/yunet_n_640_640.onnx` in ShiqiYu/libfacedetection.train. FSA-Net is the two files in
`pretrained` of omasaht/headpose-fsanet-pytorch, whose results are averaged. What is missing is
reported as not run.
"""

import argparse
import platform
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

import peers

HERE = Path(__file__).parent
# Each section's script and arguments, and the packages that it cannot do without.
SECTIONS = {
    **{name: (["peers.py", name], []) for name in peers.SECTIONS},
    "room-nodes": (["room_nodes.py"], ["rclpy"]),
    "swarm-nodes": (["swarm_nodes.py"], ["rclpy"]),
    "namespaces": (["swarm_namespaces.py"], ["rclpy"]),
    "files": (["commands.py", "files"], []),
    "fega-mtl": (["fega_mtl.py"], ["cvxpy"]),
    "lwpr": (["lwpr.py"], []),
    "start": (["commands.py", "start"], []),
    "room-growth": (["room_growth.py"], []),
    "room-soak": (["room_soak.py"], []),
    "swarm-growth": (["swarm_growth.py"], []),
}


def options_for(script, arguments):
    shared = ["--data", arguments.data, "--seed", arguments.seed]
    if script == "peers.py":
        models = [("--yunet", arguments.yunet), *(("--fsanet", path) for path in arguments.fsanet)]
        given = [part for option in models if option[1] for part in option]
        return [*shared, "--seconds", arguments.seconds, *given]
    return shared if script == "commands.py" else []


def main():
    layout = argparse.RawDescriptionHelpFormatter
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=layout)
    parser.add_argument("sections", nargs="*", metavar="SECTION", help=", ".join(SECTIONS))
    peers.add_options(parser)
    arguments = parser.parse_args()
    if unknown := [name for name in arguments.sections if name not in SECTIONS]:
        parser.error(f"{unknown[0]} is no section; choose from {', '.join(SECTIONS)}")
    for path in filter(None, [arguments.yunet, *arguments.fsanet]):
        if not path.is_file():
            parser.error(f"{path} does not exist")

    print(f"Python {platform.python_version()} on {platform.machine()}")
    failed = []
    for name in arguments.sections or SECTIONS:
        (script, *own), needs = SECTIONS[name]
        print(f"\n==== {name} ====", flush=True)
        if missing := [package for package in needs if not find_spec(package)]:
            print(f"not run: {missing[0]} is not installed")
            continue
        command = [sys.executable, HERE / script, *own, *options_for(script, arguments)]
        run = subprocess.run(list(map(str, command)), stderr=subprocess.PIPE, text=True)
        if run.returncode:  # otherwise it holds only the libraries' chatter
            print(run.stderr, file=sys.stderr)
            failed.append(name)
    sys.exit(f"\nFailed: {', '.join(failed)}" if failed else 0)


if __name__ == "__main__":
    main()
