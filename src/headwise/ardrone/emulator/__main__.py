"""Serve a saved clip or a video as an AR.Drone 2.0 on loopback.

Once listening, it prints its settings, with the ports that it took, as one line of JSON.
"""

import argparse
import json
import sys
import threading
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path
from typing import Any

from headwise.ardrone.emulator.clip import Clip
from headwise.ardrone.emulator.drone import Emulator
from headwise.ardrone.emulator.settings import EmulatorSettings
from headwise.errors import InputError


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser("python -m headwise.ardrone.emulator", description=__doc__)
    parser.add_argument("source", type=Path, help="A clip (.npz) or a video file")
    parser.add_argument("--until-eof", action="store_true", help="Exit when standard input closes")
    for name, (default, declaration) in EmulatorSettings.declarations().items():
        kind: dict[str, Any] = {"type": type(default)}
        if isinstance(default, bool):
            kind = {"action": argparse.BooleanOptionalAction}
        flag = "--" + name.replace("_", "-")
        parser.add_argument(flag, default=default, help=declaration.effect, **kind)
    return parser


def _load(source: Path) -> Clip:
    if source.suffix == ".npz":
        return Clip.load(source)
    # Imported late: serving a saved clip needs neither FFmpeg nor OpenCV, and starts sooner.
    from headwise.ardrone.emulator.encoding import encode_video

    return encode_video(source)


def _stop_at_eof(emulator: Emulator) -> None:
    with open(sys.stdin.fileno(), "rb", buffering=0, closefd=False) as unlocked_stdin:
        unlocked_stdin.read()  # the lock of a buffered read would abort the interpreter's exit
    emulator.stop()


def main() -> None:
    options = vars(_parser().parse_args())
    source, until_eof = options.pop("source"), options.pop("until_eof")
    try:
        settings = EmulatorSettings(**options)
        with suppress(KeyboardInterrupt), Emulator(_load(source), settings) as emulator:
            print(json.dumps(asdict(emulator.settings)), flush=True)
            if until_eof:
                threading.Thread(target=_stop_at_eof, args=(emulator,), daemon=True).start()
            emulator.wait()
    except InputError as error:
        sys.exit(str(error))


if __name__ == "__main__":
    main()
