"""The two loops of a running emulator: one serves navdata and commands, the other video."""

import select
import socket
import threading
import time
from contextlib import suppress
from dataclasses import dataclass, field

from headwise.ardrone.emulator import faults
from headwise.ardrone.emulator.firmware import Firmware
from headwise.ardrone.emulator.playback import Playback
from headwise.ardrone.emulator.settings import EmulatorSettings
from headwise.ardrone.navdata import WAKE_UP

_REPORT_PERIOD = 1 / 15  # s
_MAX_BACKLOG = 3.0  # s of video that a stall holds back; older pictures are lost
_SEND_TIMEOUT = 2.0  # s before a viewer that does not read is dropped
_DATAGRAM_BYTES = 65535


@dataclass
class Services:
    """All that is lost when the drone is switched off."""

    settings: EmulatorSettings
    playback: Playback
    firmware: Firmware = field(default_factory=Firmware)
    off: threading.Event = field(default_factory=threading.Event)
    stalled_until: float = 0.0

    def serve_navdata(self, navdata: socket.socket, commands: socket.socket) -> None:
        corrupt = faults.corrupter(faults.NAVDATA_CORRUPTIONS, self.settings.corrupt_every)
        client, report_at = None, 0.0
        while not self.off.is_set():
            wait = min(max(report_at - time.time(), 0.0), _REPORT_PERIOD)
            ready = select.select([navdata, commands], [], [], wait)[0]
            now = time.time()
            uptime = now - self.playback.booted_at
            if commands in ready:
                self.firmware.receive(commands.recv(_DATAGRAM_BYTES), uptime)
            if navdata in ready:
                datagram, sender = navdata.recvfrom(_DATAGRAM_BYTES)
                if datagram == WAKE_UP:
                    client = sender
                    self.firmware.wake_up(uptime)
            if now >= report_at:
                report_at = now + _REPORT_PERIOD
                motion = self.playback.motion(self.playback.frame_at(now))
                report = self.firmware.report(motion, uptime)
                if client and report and now >= self.stalled_until:
                    navdata.sendto(corrupt(report.to_bytes()), client)

    def serve_video(self, listener: socket.socket) -> None:
        """Serves one viewer at a time; a new one displaces the last."""
        while not self.off.is_set():
            frame = self.playback.frame_at(time.time())
            if self.playback.is_over(frame):
                self.off.set()
            elif _has_caller(listener, _REPORT_PERIOD):
                with suppress(OSError), listener.accept()[0] as viewer:
                    viewer.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                    viewer.settimeout(_SEND_TIMEOUT)
                    self._stream(viewer, listener)

    def _stream(self, viewer: socket.socket, listener: socket.socket) -> None:
        playback, resolution = self.playback, self.firmware.resolution
        corrupt = faults.corrupter(faults.VIDEO_CORRUPTIONS, self.settings.corrupt_every)
        frame = playback.frame_at(time.time()) + 1
        opening = faults.old_p_frame(playback, frame, resolution).to_bytes()
        leftover = opening if self.settings.open_on_old_frame else b""
        while not self.off.is_set() and not playback.is_over(frame):
            wait = max(playback.time_of(frame), self.stalled_until) - time.time()
            if wait > 0:
                if _has_caller(listener, min(wait, _REPORT_PERIOD)):
                    return
                continue
            if playback.is_keyframe(frame):
                resolution = self.firmware.resolution
            record = leftover + corrupt(playback.packet(frame, resolution).to_bytes())
            for piece in faults.pieces(record) if self.settings.split_packets else [record]:
                viewer.sendall(piece)
            leftover = b""
            frame = max(frame + 1, playback.frame_at(time.time() - _MAX_BACKLOG))


def _has_caller(listener: socket.socket, wait: float) -> bool:
    return bool(select.select([listener], [], [], wait)[0])
