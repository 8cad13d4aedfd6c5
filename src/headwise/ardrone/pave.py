"""PaVE: the header that frames each picture of the drone's TCP video stream."""

import struct
from dataclasses import dataclass
from enum import IntEnum

from headwise.ardrone.damage import DamageCount, MalformedPacket, OversizedPacket

Size = tuple[int, int]
"""Width and height in pixels."""

MAGIC = b"PaVE"
H264 = 4
RESOLUTIONS: dict[str, Size] = {"360p": (640, 360), "720p": (1280, 720)}
MAX_PAYLOAD_BYTES = 1 << 20  # two seconds of video at the drone's highest bit rate
MAX_SIDE = 2048  # px
COUNTER_PERIOD = 1 << 32  # frame numbers and timestamps wrap here

_HEADER = struct.Struct("<4sBBHI4HII4B32x")
_MAX_HEADER_BYTES = 256  # firmwares append fields: 64 and 68 bytes have been captured
_VERSION = 2
_ADVERTISEMENT = 1


class FrameType(IntEnum):
    UNKNOWN = 0
    IDR = 1
    INTRA = 2
    PREDICTED = 3
    HEADERS = 4


@dataclass(frozen=True)
class VideoPacket:
    """One compressed picture."""

    frame_number: int
    timestamp_ms: int
    frame_type: FrameType
    encoded_size: Size
    display_size: Size
    payload: bytes
    codec: int = H264

    @property
    def is_keyframe(self) -> bool:
        return self.frame_type in (FrameType.IDR, FrameType.INTRA)

    def to_bytes(self) -> bytes:
        framing = MAGIC, _VERSION, self.codec, _HEADER.size, len(self.payload)
        picture = *self.encoded_size, *self.display_size, self.frame_number, self.timestamp_ms
        return _HEADER.pack(*framing, *picture, 1, 0, self.frame_type, 0) + self.payload


class PaveParser:
    """Cuts a byte stream into pictures, however it was split.

    It holds back at most one packet. After damage, it resumes at the next sound header and
    counts the stretch between as one bad packet.
    """

    def __init__(self, damage: DamageCount | None = None) -> None:
        self.damage = damage or DamageCount()
        self._buffer = bytearray()
        self._synchronised = True

    @property
    def buffered_bytes(self) -> int:
        return len(self._buffer)

    def feed(self, data: bytes) -> list[VideoPacket]:
        """The pictures that `data` completes."""
        self._buffer += data
        packets = []
        while len(self._buffer) >= _HEADER.size:
            try:
                length, packet = self._peek()
            except MalformedPacket as damage:
                self._resynchronise(damage)
                continue
            if length > len(self._buffer):
                break
            del self._buffer[:length]
            self._synchronised = True
            if packet:
                packets.append(packet)
        return packets

    def _peek(self) -> tuple[int, VideoPacket | None]:
        """The first record's length, and its picture if it holds one and is complete."""
        fields = _HEADER.unpack_from(self._buffer)
        magic, _, codec, header_bytes, payload_bytes = fields[:5]
        encoded, display = fields[5:7], fields[7:9]
        number, timestamp, _, _, kind, control = fields[9:]
        if magic != MAGIC or not _HEADER.size <= header_bytes <= _MAX_HEADER_BYTES:
            raise MalformedPacket("not a PaVE header")
        if control == _ADVERTISEMENT:
            return header_bytes, None
        if payload_bytes > MAX_PAYLOAD_BYTES or max(encoded) > MAX_SIDE:
            raise OversizedPacket(f"{payload_bytes} bytes for a picture of {encoded}")
        fits = 0 < display[0] <= encoded[0] and 0 < display[1] <= encoded[1]
        if not fits or kind > max(FrameType):
            raise MalformedPacket(f"a picture of type {kind} and size {display}")
        length = header_bytes + payload_bytes
        # Bare headers add nothing: every IDR picture repeats them.
        if length > len(self._buffer) or not payload_bytes or kind == FrameType.HEADERS:
            return length, None
        payload = bytes(self._buffer[header_bytes:length])
        return length, VideoPacket(
            number, timestamp, FrameType(kind), encoded, display, payload, codec
        )

    def _resynchronise(self, damage: MalformedPacket) -> None:
        if self._synchronised:
            self.damage.add(damage)
        self._synchronised = False
        start = self._buffer.find(MAGIC, 1)
        # With no magic in sight, the last bytes may still be the beginning of one.
        del self._buffer[: start if start > 0 else 1 - len(MAGIC)]
