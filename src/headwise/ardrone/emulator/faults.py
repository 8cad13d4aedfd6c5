"""Ways to spoil what the emulator sends. They take turns, so a run repeats exactly."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import cycle

from headwise.ardrone.emulator.playback import Playback
from headwise.ardrone.navdata import MAX_BYTES
from headwise.ardrone.pave import VideoPacket

Corruption = Callable[[bytes], bytes]

VIDEO_CORRUPTIONS: Sequence[Corruption] = (
    lambda record: b"????" + record[4:],  # the magic
    lambda record: record[:8] + b"\xff\xff\xff\x7f" + record[12:],  # the payload's size
    lambda record: record[:64].ljust(len(record), b"\xff"),  # the payload
)
NAVDATA_CORRUPTIONS: Sequence[Corruption] = (
    lambda datagram: datagram[:-1] + b"\xff",  # the checksum
    lambda datagram: datagram + bytes(MAX_BYTES),
    lambda datagram: datagram[: len(datagram) // 2],
)
_PIECE_BYTES = (1, 2, 7, 61, 3, 509, 1460)
_OLD_FRAME_AGE = 6  # s


def corrupter(corruptions: Sequence[Corruption], every: int) -> Corruption:
    """Passes packets through, but damages each `every`th; none if that is 0."""
    turns, passed = cycle(corruptions), 0

    def corrupt(packet: bytes) -> bytes:
        nonlocal passed
        passed += 1
        return next(turns)(packet) if every and passed % every == 0 else packet

    return corrupt


def pieces(record: bytes) -> Iterator[bytes]:
    sizes, start = cycle(_PIECE_BYTES), 0
    while start < len(record):
        end = start + next(sizes)
        yield record[start:end]
        start = end


def old_p_frame(playback: Playback, frame: int, resolution: str) -> VideoPacket:
    """The leftover with which a real drone opens, given the frame that it is at now."""
    old = playback.packet(frame - round(_OLD_FRAME_AGE * playback.clip.fps), resolution)
    predicted = playback.packet(1, resolution)
    return replace(old, frame_type=predicted.frame_type, payload=predicted.payload)
