"""Which drone to listen to, and how."""

from dataclasses import dataclass
from ipaddress import IPv4Address

from headwise.ardrone.pave import RESOLUTIONS
from headwise.errors import InputError
from headwise.settings import Settings, parameter

_PORTS = (1, 65535)


def parse_address(text: str) -> IPv4Address:
    try:
        return IPv4Address(str(text))
    except ValueError as error:
        raise InputError(f"address is {text!r}; give an IPv4 address in numbers") from error


@dataclass(frozen=True)
class DroneSettings(Settings):
    address: str = parameter("", "The drone's IPv4 address; required")
    navdata_port: int = parameter(5554, "The drone's UDP port for telemetry", limits=_PORTS)
    video_port: int = parameter(5555, "The drone's TCP port for video", limits=_PORTS)
    command_port: int = parameter(5556, "The drone's UDP port for AT commands", limits=_PORTS)
    resolution: str = parameter("720p", "The video size to ask for", choices=tuple(RESOLUTIONS))
    video_only: bool = parameter(
        False, "Send nothing, so as not to disturb a pilot; no telemetry, no choice of size"
    )
    timeout: float = parameter(
        1.0, "Silence after which a link is opened anew", unit="s", limits=(0.2, 60.0)
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        if not self.address:
            raise InputError("address is not set, and has no default; give the drone's address")
        address = parse_address(self.address)
        if address.is_unspecified or address.is_multicast or address.is_reserved:
            raise InputError(f"address {address} names no single host; give the drone's own")
