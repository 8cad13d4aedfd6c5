"""An emulated drone in a process of its own, which can be killed."""

import json
import subprocess
import sys
from dataclasses import asdict
from pathlib import Path

from headwise.ardrone.emulator.settings import EmulatorSettings
from headwise.errors import InputError


class EmulatorProcess:
    """Like `Emulator`, it keeps its ports and start time across restarts.

    The process ends with its parent, however that ends.
    """

    def __init__(self, source: Path, settings: EmulatorSettings | None = None) -> None:
        self.source = source
        self.settings = settings or EmulatorSettings()
        self._process: subprocess.Popen[str] | None = None

    def start(self) -> None:
        """Returns once the emulator listens."""
        self.kill()
        command = [sys.executable, "-m", __package__, str(self.source.absolute()), "--until-eof"]
        command += [_flag(name, value) for name, value in asdict(self.settings).items()]
        pipe = subprocess.PIPE
        self._process = subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=pipe, text=True)
        assert self._process.stdout
        if not (announcement := self._process.stdout.readline()):
            complaint = self._process.communicate()[1].strip().rpartition("\n")[2]
            self._process = None
            raise InputError(f"the emulator did not start: {complaint}")
        self.settings = EmulatorSettings(**json.loads(announcement))

    def kill(self) -> None:
        if self._process:
            self._process.kill()
            self._process.communicate()
            self._process = None

    def __enter__(self) -> "EmulatorProcess":
        self.start()
        return self

    def __exit__(self, *_: object) -> None:
        self.kill()


def _flag(name: str, value: object) -> str:
    name = name.replace("_", "-")
    if isinstance(value, bool):
        return f"--{name}" if value else f"--no-{name}"
    return f"--{name}={value}"
