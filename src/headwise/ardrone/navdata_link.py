"""The UDP conversation: navdata comes in; the handshake and the keep-alive go out."""

import select
import socket
import threading
import time
from dataclasses import dataclass

from headwise.ardrone.clock import DroneClock
from headwise.ardrone.commands import CommandWriter
from headwise.ardrone.damage import MalformedPacket
from headwise.ardrone.handshake import Handshake
from headwise.ardrone.link import Link
from headwise.ardrone.navdata import MAX_BYTES, WAKE_UP, Motion, Navdata, State
from headwise.ardrone.settings import DroneSettings
from headwise.mailbox import Mailbox

_KEEP_ALIVE = 0.03  # s: the drone's watchdog fires after 0.05


@dataclass(frozen=True)
class Telemetry:
    time: float
    """Capture time in Unix seconds."""
    motion: Motion
    battery: float
    """Charge, from 0 to 1."""
    state: State


class NavdataLink(Link):
    def __init__(self, settings: DroneSettings, reports: Mailbox[Telemetry]) -> None:
        super().__init__(settings)
        self.configured = False
        self.state = State(0)
        self._reports = reports

    def _converse(self, stopping: threading.Event) -> None:
        with (
            socket.socket(type=socket.SOCK_DGRAM) as navdata,
            socket.socket(type=socket.SOCK_DGRAM) as commands,
        ):
            # Connecting picks a free local port, and makes the kernel drop other senders.
            navdata.connect((self._settings.address, self._settings.navdata_port))
            commands.connect((self._settings.address, self._settings.command_port))
            navdata.send(WAKE_UP)
            writer, clock = CommandWriter(), DroneClock()
            handshake = Handshake(writer, self._settings.resolution)
            self.configured = False
            sequence, keep_alive_at = -1, 0.0
            while not stopping.is_set():
                # No command goes to a host before it has answered as a drone.
                if self.connected and time.monotonic() >= keep_alive_at:
                    commands.send(writer.keep_alive())
                    keep_alive_at = time.monotonic() + _KEEP_ALIVE
                wait = keep_alive_at - time.monotonic() if self.connected else _KEEP_ALIVE
                report = self._receive(navdata, max(wait, 0.0), sequence)
                self._check_alive(report is not None)
                if report:
                    sequence, self.state = report.sequence, report.state
                    self._deliver(report, clock)
                    if reply := handshake.reply(report.state, time.monotonic()):
                        commands.send(reply)
                    self.configured = handshake.done

    def _receive(self, navdata: socket.socket, wait: float, sequence: int) -> Navdata | None:
        """The next report, unless it is damaged or no newer than `sequence`."""
        if not select.select([navdata], [], [], wait)[0]:
            return None
        try:
            report = Navdata.parse(navdata.recv(MAX_BYTES + 1, socket.MSG_DONTWAIT))
        except MalformedPacket as damage:
            self.damage.add(damage)
            return None
        # The drone may number its reports anew after its watchdog has fired.
        return report if report.sequence > sequence or State.WATCHDOG in report.state else None

    def _deliver(self, report: Navdata, clock: DroneClock) -> None:
        capture_time = time.time()
        if report.drone_time is not None:
            clock.observe(report.drone_time, capture_time)
            capture_time = clock.capture_time(report.drone_time)
        if report.motion:
            self.newest_capture = capture_time
            self._reports.put(Telemetry(capture_time, report.motion, report.battery, report.state))
