"""A client's health, for diagnostics."""

import time
from dataclasses import dataclass

from headwise.ardrone.navdata import State
from headwise.ardrone.navdata_link import NavdataLink
from headwise.ardrone.pave import RESOLUTIONS, Size
from headwise.ardrone.settings import DroneSettings
from headwise.ardrone.video_link import VideoLink

_ALARMS = {
    State.EMERGENCY: "the drone is in its emergency state; inspect and reset it",
    State.MOTOR_FAULT: "the drone reports a motor fault; land and inspect it",
    State.BATTERY_LOW: "the battery is low; land and change it",
}


@dataclass(frozen=True)
class DroneStatus:
    """Ages are seconds since capture, infinite before the first; counts are totals."""

    problems: tuple[str, ...]
    """Cause and remedy of all that is wrong now; empty when healthy."""
    video_connected: bool
    navdata_connected: bool
    configured: bool
    size: Size | None
    picture_age: float
    telemetry_age: float
    reconnections: int
    decoded_frames: int
    skipped_frames: int
    undecodable_frames: int
    malformed_packets: int
    oversized_packets: int

    @classmethod
    def of(cls, settings: DroneSettings, video: VideoLink, navdata: NavdataLink) -> "DroneStatus":
        picture_age = time.time() - video.newest_capture
        problems = _video_problems(settings, video, picture_age)
        if not settings.video_only:
            problems += _navdata_problems(settings, navdata, video.size)
        return cls(
            problems=tuple(problems),
            video_connected=video.connected,
            navdata_connected=navdata.connected,
            configured=navdata.connected and navdata.configured,
            size=video.size,
            picture_age=picture_age,
            telemetry_age=time.time() - navdata.newest_capture,
            reconnections=max(video.connections - 1, 0),
            decoded_frames=video.count.decoded,
            skipped_frames=video.count.skipped,
            undecodable_frames=video.count.undecodable,
            malformed_packets=video.damage.malformed + navdata.damage.malformed,
            oversized_packets=video.damage.oversized + navdata.damage.oversized,
        )


def _video_problems(settings: DroneSettings, video: VideoLink, picture_age: float) -> list[str]:
    if not video.connected:
        source = f"{settings.address}:{settings.video_port}"
        return [f"no video from {source} ({video.failure}); check power, Wi-Fi and the address"]
    if picture_age > settings.timeout:
        return ["video arrives but gives no fresh picture; check Wi-Fi and that it is H.264"]
    return []


def _navdata_problems(
    settings: DroneSettings, navdata: NavdataLink, size: Size | None
) -> list[str]:
    if not navdata.connected:
        source = f"{settings.address}:{settings.navdata_port}"
        return [f"no navdata from {source} ({navdata.failure}); check the link, or set video_only"]
    problems = [alarm for bit, alarm in _ALARMS.items() if bit in navdata.state]
    if not navdata.configured:
        problems.append("the drone is not configured yet; if this lasts, check command_port")
    elif size and size != RESOLUTIONS[settings.resolution]:
        # The drone acknowledges even what it refuses: only the pictures tell.
        problems.append(
            f"video is {size[1]}p, not {settings.resolution}; "
            "if this lasts, close other programs that configure the drone"
        )
    return problems
