"""headwise beside its peers, on the same decoded frames and one core. `run.py` says how to set up.

Times are of the CPU, in all threads, since MediaPipe cannot be told to use only one. They include
the first frame, in which everybody must be found. A peer that is not installed, or whose model is
not given, is reported as not run. headwise's networks were trained on this simulator and the
peers' were not, so the simulated accuracies favour it.
"""

import argparse
import os
from pathlib import Path

SECTIONS = ("room", "face", "nobody")
DATA = Path(
    os.environ.get("HEADWISE_DATA", Path(__file__).resolve().parents[2] / "shared" / "data")
)


def add_options(parser):
    parser.add_argument("--data", type=Path, default=DATA, help="holds the real recordings")
    parser.add_argument("--yunet", type=Path, help="YuNet's ONNX file")
    parser.add_argument(
        "--fsanet", type=Path, action="append", default=[], help="an ONNX file; may be repeated"
    )
    parser.add_argument("--seed", type=int, default=2000)
    parser.add_argument("--seconds", type=float, default=5.0, help="of each simulated scene")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("section", choices=SECTIONS)
    add_options(parser)
    arguments = parser.parse_args()
    if hasattr(os, "sched_setaffinity"):  # before any library starts its threads
        os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})

    import cv2
    from peers_faces import face, nobody
    from peers_room import room
    from threadpoolctl import threadpool_limits

    cv2.setNumThreads(1)
    threadpool_limits(1)
    {"room": room, "face": face, "nobody": nobody}[arguments.section](arguments)


if __name__ == "__main__":
    main()
