"""How a drone answers AT commands, free of sockets and clocks."""

import csv
import math
import re
from collections import Counter

from headwise.ardrone.navdata import TIME_TAG, Motion, Navdata, State

# Keys and values are spelt out, not shared with the client, so that a slip there shows in tests.
_COMMAND = re.compile(r"AT\*([A-Z_]{1,16})=([0-9]{1,10})(?:,([ -~]*))?")
_ID_KEYS = ("custom:session_id", "custom:profile_id", "custom:application_id")
_DEFAULT_ID = "00000000"
_RESOLUTIONS = {"129": "360p", "131": "720p"}
_MAX_DATAGRAM_BYTES = 1024
_WATCHDOG = 0.05  # s
_CLIENT_TIMEOUT = 2.0  # s
_BATTERY = 0.8


class Firmware:
    """The state of a drone since it was switched on."""

    def __init__(self) -> None:
        self.resolution = "360p"
        self.received: Counter[str] = Counter()
        """How often each command has arrived, by name."""
        self._state = State.BOOTSTRAP | State.CAMERA_READY
        self._ids = dict.fromkeys(_ID_KEYS, _DEFAULT_ID)
        self._claimed_ids: list[str] = []
        self._sends_time = False
        self._command_sequence = 0
        self._report_sequence = 0
        self._heard_at = -math.inf

    def wake_up(self, now: float) -> None:
        self._heard_at = now

    def receive(self, datagram: bytes, now: float) -> None:
        if len(datagram) > _MAX_DATAGRAM_BYTES:
            return
        *lines, _unterminated = datagram.decode("ascii", "replace").split("\r")
        for command in filter(None, map(_COMMAND.fullmatch, lines)):
            name, sequence = command[1], int(command[2])
            self.received[name] += 1
            if sequence == 1 or sequence > self._command_sequence:
                self._command_sequence = sequence
                if self._has_client(now):
                    self._heard_at = now
                self._execute(name, next(csv.reader([command[3] or ""])))

    def report(self, motion: Motion, now: float) -> Navdata | None:
        """The next navdata, or nothing while no client is known."""
        if not self._has_client(now):
            return None
        if now - self._heard_at > _WATCHDOG:
            self._state |= State.WATCHDOG
        self._report_sequence += 1
        if State.BOOTSTRAP in self._state:
            return Navdata(self._state, self._report_sequence)
        state = self._state | State.FLYING if motion.altitude > 0 else self._state
        drone_time = now if self._sends_time else None
        return Navdata(state, self._report_sequence, motion, _BATTERY, drone_time)

    def _has_client(self, now: float) -> bool:
        return now - self._heard_at <= _CLIENT_TIMEOUT

    def _execute(self, name: str, arguments: list[str]) -> None:
        match name, arguments:
            case "COMWDG", []:
                self._state &= ~State.WATCHDOG
            case "CTRL", ["5", "0"]:
                self._state &= ~State.ACKNOWLEDGED
            case "CONFIG_IDS", [_, _, _]:
                self._claimed_ids = arguments
            case "CONFIG", [key, value]:
                self._configure(key, value)
                self._claimed_ids = []
                self._state |= State.ACKNOWLEDGED  # whether or not the value was accepted

    def _configure(self, key: str, value: str) -> None:
        ids = list(self._ids.values())
        in_own_session = self._claimed_ids == ids and ids[0] != _DEFAULT_ID
        if key in self._ids:
            self._ids[key] = value
        elif key == "general:navdata_demo":
            self._state = self._state & ~State.BOOTSTRAP | State.DEMO
        elif key == "general:navdata_options" and value.isdigit():
            self._sends_time = bool(int(value) & 1 << TIME_TAG)
        elif key == "video:video_codec" and in_own_session:
            self.resolution = _RESOLUTIONS.get(value, self.resolution)
