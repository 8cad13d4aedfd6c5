"""The TCP connection that carries video. It never sends a byte."""

import mmap
import socket
import threading
import time

from headwise.ardrone.clock import DroneClock
from headwise.ardrone.decoder import DecodedFrame, Decoder, FrameCount
from headwise.ardrone.link import Link
from headwise.ardrone.pave import PaveParser, Size
from headwise.ardrone.settings import DroneSettings
from headwise.mailbox import Mailbox

_READ_BYTES = 8 << 20  # more than a socket buffers, so one read drains a backlog
_STOP_CHECK = 0.1  # s
_CONNECT_WITHIN = 2.0  # s: nothing can stop a link while it connects


class VideoLink(Link):
    def __init__(
        self, settings: DroneSettings, frames: Mailbox[tuple[float, DecodedFrame]]
    ) -> None:
        super().__init__(settings)
        self.count = FrameCount()
        self.size: Size | None = None
        self._frames = frames
        self._buffer = mmap.mmap(-1, _READ_BYTES)  # resident only as far as a read has filled it

    def _converse(self, stopping: threading.Event) -> None:
        drone = self._settings.address, self._settings.video_port
        with socket.create_connection(
            drone, min(self._settings.timeout, _CONNECT_WITHIN)
        ) as stream:
            stream.settimeout(_STOP_CHECK)
            parser, decoder, clock = PaveParser(self.damage), Decoder(self.count), DroneClock()
            opening = None
            while not stopping.is_set():
                packets = parser.feed(self._read(stream))
                arrival = time.time()
                self._check_alive(bool(packets))
                for packet in packets:
                    opening = opening or packet
                    clock.observe(packet.timestamp_ms / 1000, arrival)
                frame = decoder.newest(packets)
                # A drone opens with a leftover that may be seconds old, and nothing dates it.
                if frame and frame.packet is not opening:
                    self._deliver(clock.capture_time(frame.packet.timestamp_ms / 1000), frame)

    def _read(self, stream: socket.socket) -> bytes:
        try:
            length = stream.recv_into(self._buffer)
        except TimeoutError:
            return b""
        if not length:
            raise ConnectionError("closed by the drone")
        return self._buffer[:length]

    def _deliver(self, capture_time: float, frame: DecodedFrame) -> None:
        self.size, self.newest_capture = frame.packet.display_size, capture_time
        self._frames.put((capture_time, frame))
