"""The environment variables that set up DDS."""

import logging
import os
import random
import shutil
import socket
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from importlib import metadata
from pathlib import Path

from headwise.errors import InputError

_HUMBLE, _JAZZY = 3, 7  # rclpy's major versions
_PROFILES = Path(__file__).parent / "profiles"
_PROFILE_VARIABLES = ("FASTRTPS_DEFAULT_PROFILES_FILE", "FASTDDS_DEFAULT_PROFILES_FILE")
_TRANSPORT_VARIABLES = (*_PROFILE_VARIABLES, "FASTDDS_BUILTIN_TRANSPORTS")
_PROFILES_IN_WORKING_FOLDER = ("DEFAULT_FASTRTPS_PROFILES.xml", "DEFAULT_FASTDDS_PROFILES.xml")
_PEER_VARIABLES = (
    "ROS_STATIC_PEERS",
    "ROS_DISCOVERY_SERVER",
    "ROS2_EASY_MODE",
    "ROS_LOCALHOST_ONLY",
    "CYCLONEDDS_URI",
)
_SHARED_MEMORY = Path("/dev/shm")
_LEAST_SHARED_BYTES = 512 << 20  # each process of a graph takes a segment of up to 64 MB

# RTPS gives each domain 250 ports. Above 101 they reach Linux's ephemeral range.
_PRIVATE_DOMAINS = range(30, 102)
_FIRST_PORT, _PORTS_PER_DOMAIN, _FIRST_PARTICIPANT_OFFSET = 7400, 250, 10

_log = logging.getLogger(__name__)


def profile_variables(environment: Mapping[str, str], small: bool = False) -> dict[str, str]:
    """What selects our shared-memory profile; nothing if the user has chosen transports.

    The segment is the sender's and wholly resident, so most processes take a `small` one.
    """
    chosen = [value for name in _TRANSPORT_VARIABLES if (value := environment.get(name))]
    if any(Path(value).parent != _PROFILES for value in chosen) or any(
        Path(name).exists() for name in _PROFILES_IN_WORKING_FOLDER
    ):
        return {}
    if _SHARED_MEMORY.is_dir() and shutil.disk_usage(_SHARED_MEMORY).free < _LEAST_SHARED_BYTES:
        _log.warning(
            "%s has under %d MB free, so raw images may be lost; in Docker, add --shm-size=1g",
            *(_SHARED_MEMORY, _LEAST_SHARED_BYTES >> 20),
        )
        return {}
    is_local = environment.get("ROS_LOCALHOST_ONLY") == "1" or (
        environment.get("ROS_AUTOMATIC_DISCOVERY_RANGE") == "LOCALHOST"
        and _rclpy_version() > _HUMBLE
    )
    profile = _PROFILES / f"fastdds{'_localhost' * is_local}{'_small' * small}.xml"
    old_variable, new_variable = _PROFILE_VARIABLES
    return {old_variable if _rclpy_version() <= _JAZZY else new_variable: str(profile)}


def _rclpy_version() -> int:
    """It tells the distribution even where `ROS_DISTRO` is not set. If unknown, the oldest."""
    try:
        return int(metadata.version("rclpy").partition(".")[0])
    except metadata.PackageNotFoundError:
        return _HUMBLE


@contextmanager
def private_domain() -> Iterator[None]:
    """Keep the nodes and processes that start in this block on this host, and to themselves."""
    before = dict(os.environ)
    with socket.socket(type=socket.SOCK_DGRAM) as claim:
        try:
            for name in (*_PEER_VARIABLES, *_TRANSPORT_VARIABLES):
                os.environ.pop(name, None)
            os.environ["ROS_DOMAIN_ID"] = str(_claim_domain(claim))
            os.environ["ROS_AUTOMATIC_DISCOVERY_RANGE"] = "LOCALHOST"
            if _rclpy_version() <= _HUMBLE:  # later ones warn of this variable
                os.environ["ROS_LOCALHOST_ONLY"] = "1"
            os.environ.update(profile_variables(os.environ))
            yield
        finally:
            os.environ.clear()
            os.environ.update(before)


def _claim_domain(claim: socket.socket) -> int:
    """A domain with no participant. `claim` holds its last port, to keep other runs off it."""
    for domain in random.sample(_PRIVATE_DOMAINS, len(_PRIVATE_DOMAINS)):
        first_port = _FIRST_PORT + _PORTS_PER_DOMAIN * domain
        with suppress(OSError), socket.socket(type=socket.SOCK_DGRAM) as probe:
            probe.bind(("127.0.0.1", first_port + _FIRST_PARTICIPANT_OFFSET))
            claim.bind(("127.0.0.1", first_port + _PORTS_PER_DOMAIN - 1))
            return domain
    raise InputError("no ROS domain is free on this host; check that its loopback interface is up")
