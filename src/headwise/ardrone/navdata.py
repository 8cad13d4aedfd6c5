"""Navdata: the drone's UDP reports of its state, attitude, altitude and battery."""

import math
import struct
from dataclasses import dataclass
from enum import IntFlag

from headwise.ardrone.damage import MalformedPacket, OversizedPacket

WAKE_UP = b"\x01\x00\x00\x00"
"""The drone sends navdata to whoever sent it this last."""
MAX_BYTES = 4096
DEMO_TAG, TIME_TAG, _CHECKSUM_TAG = 0, 1, 0xFFFF

_MAGICS = (0x55667788, 0x55667789)
_HEADER = struct.Struct("<4I")  # magic, state, sequence, vision flag
_OPTION = struct.Struct("<2H")  # tag, size including these four bytes
_DEMO = struct.Struct("<4xI3fi3f108x")  # battery, theta, phi, psi, altitude, velocity
_WORD = struct.Struct("<I")
_MILLIDEGREE = math.radians(1e-3)
_MICROSECOND_BITS = 21
_CLOCK_PERIOD = 2048  # s


class State(IntFlag):
    """The bits of the state word that matter to a camera."""

    FLYING = 1 << 0
    ACKNOWLEDGED = 1 << 6
    CAMERA_READY = 1 << 7
    DEMO = 1 << 10
    BOOTSTRAP = 1 << 11
    MOTOR_FAULT = 1 << 12
    BATTERY_LOW = 1 << 15
    WATCHDOG = 1 << 30
    EMERGENCY = 1 << 31


@dataclass(frozen=True)
class Motion:
    """Attitude (rad), altitude (m) and velocity (m/s), with x forward, y left and z up.

    Positive pitch lowers the nose. Yaw's zero is the drone's own, and may jump at take-off.
    """

    roll: float = 0.0
    pitch: float = 0.0
    yaw: float = 0.0
    altitude: float = 0.0
    vx: float = 0.0
    vy: float = 0.0
    vz: float = 0.0


@dataclass(frozen=True)
class Navdata:
    """One datagram. A drone in bootstrap mode sends only `state` and `sequence`."""

    state: State
    sequence: int
    motion: Motion | None = None
    battery: float = math.nan
    """Charge, from 0 to 1; it travels with `motion`."""
    drone_time: float | None = None
    """Seconds on the drone's clock, which wraps every 2048 s."""

    @classmethod
    def parse(cls, datagram: bytes) -> "Navdata":
        """Raises `MalformedPacket` for anything but a whole, intact datagram."""
        if len(datagram) > MAX_BYTES:
            raise OversizedPacket(f"navdata of {len(datagram)} bytes")
        try:
            magic, state, sequence, _ = _HEADER.unpack_from(datagram)
            if magic not in _MAGICS:
                raise MalformedPacket("not navdata")
            options = _checked_options(datagram)
            demo, clock = options.get(DEMO_TAG), options.get(TIME_TAG)
            motion, battery = (None, math.nan) if demo is None else _parse_demo(demo)
            drone_time = None if clock is None else _parse_time(clock)
        except struct.error as error:
            raise MalformedPacket("truncated navdata") from error
        return cls(State(state), sequence, motion, battery, drone_time)

    def to_bytes(self) -> bytes:
        datagram = _HEADER.pack(_MAGICS[0], self.state, self.sequence, 0)
        if self.motion is not None:
            datagram += _option(DEMO_TAG, _pack_demo(self.motion, self.battery))
        if self.drone_time is not None:
            datagram += _option(TIME_TAG, _pack_time(self.drone_time))
        return datagram + _checksum_option(datagram)


def _checked_options(datagram: bytes) -> dict[int, bytes]:
    options: dict[int, bytes] = {}
    start = _HEADER.size
    while True:
        tag, size = _OPTION.unpack_from(datagram, start)
        if size < _OPTION.size:
            raise MalformedPacket(f"option {tag} has size {size}")
        if tag == _CHECKSUM_TAG:
            if not datagram.startswith(_checksum_option(datagram[:start]), start):
                raise MalformedPacket("wrong checksum")
            return options
        options[tag] = datagram[start + _OPTION.size : start + size]
        start += size


def _option(tag: int, body: bytes) -> bytes:
    return _OPTION.pack(tag, _OPTION.size + len(body)) + body


def _checksum_option(preceding: bytes) -> bytes:
    return _option(_CHECKSUM_TAG, _WORD.pack(sum(preceding)))


def _parse_demo(body: bytes) -> tuple[Motion, float]:
    values = _DEMO.unpack_from(body)
    if not all(map(math.isfinite, values)):
        raise MalformedPacket("attitude or velocity is not finite")
    # The drone's axes are forward, right and down; its lengths are in mm.
    percent, theta, phi, psi, altitude, vx, vy, vz = values
    angles = (angle * _MILLIDEGREE for angle in (phi, -theta, -psi))
    lengths = (length / 1000 for length in (altitude, vx, -vy, -vz))
    return Motion(*angles, *lengths), min(percent / 100, 1.0)


def _pack_demo(motion: Motion, battery: float) -> bytes:
    angles = (angle / _MILLIDEGREE for angle in (-motion.pitch, motion.roll, -motion.yaw))
    velocity = (speed * 1000 for speed in (motion.vx, -motion.vy, -motion.vz))
    return _DEMO.pack(round(battery * 100), *angles, round(motion.altitude * 1000), *velocity)


def _parse_time(body: bytes) -> float:
    seconds, microseconds = divmod(_WORD.unpack(body)[0], 1 << _MICROSECOND_BITS)
    return seconds + microseconds / 1e6


def _pack_time(drone_time: float) -> bytes:
    seconds, microseconds = divmod(round(drone_time * 1e6), 1_000_000)
    return _WORD.pack((seconds % _CLOCK_PERIOD) << _MICROSECOND_BITS | microseconds)
