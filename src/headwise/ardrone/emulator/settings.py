"""Where an emulator listens, when it plays, and which faults it has."""

from dataclasses import dataclass
from typing import Any

from headwise.ardrone.settings import DroneSettings, parse_address
from headwise.errors import InputError
from headwise.settings import Settings, parameter

_PORTS = (0, 65535)


@dataclass(frozen=True)
class EmulatorSettings(Settings):
    address: str = parameter("127.0.0.1", "The loopback address to listen on")
    navdata_port: int = parameter(0, "UDP port for telemetry; 0 picks a free one", limits=_PORTS)
    video_port: int = parameter(0, "TCP port for video; 0 picks a free one", limits=_PORTS)
    command_port: int = parameter(0, "UDP port for commands; 0 picks a free one", limits=_PORTS)
    loop: bool = parameter(True, "Repeat the clip; otherwise switch off at its end")
    start_at: float = parameter(
        0.0, "Unix time of the clip's first picture; 0 is at once", unit="s", limits=(0, 1e11)
    )
    split_packets: bool = parameter(False, "Send each picture in small, uneven pieces")
    open_on_old_frame: bool = parameter(
        False, "Open each video connection with a P frame from 6 s ago, as a real drone does"
    )
    corrupt_every: int = parameter(
        0, "Damage every nth picture and report; 0 damages none", limits=(0, 1_000_000)
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        if not parse_address(self.address).is_loopback:
            raise InputError(
                f"address is {self.address}, but the emulator serves loopback only; use 127.0.0.1"
            )

    def for_client(self, **others: Any) -> DroneSettings:
        """Settings that reach this emulator, once it has started and its ports are known."""
        ports = self.navdata_port, self.video_port, self.command_port
        return DroneSettings(self.address, *ports, **others)
