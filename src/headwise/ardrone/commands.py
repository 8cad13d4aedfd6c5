"""AT commands. Every name, key and value is fixed here, so nothing can make a drone move."""

from enum import Enum

# Arbitrary, but constant: the drone stores a configuration file for each id that it meets.
_SESSION, _PROFILE, _APPLICATION = "68770001", "68770002", "68770003"


class Configuration(Enum):
    """All that the client can write to a drone, as key and value."""

    SESSION = "custom:session_id", _SESSION
    PROFILE = "custom:profile_id", _PROFILE
    APPLICATION = "custom:application_id", _APPLICATION
    DEMO_NAVDATA = "general:navdata_demo", "TRUE"
    TIMED_NAVDATA = "general:navdata_options", "3"  # one bit per option: demo and time
    VIDEO_360P = "video:video_codec", "129"
    VIDEO_720P = "video:video_codec", "131"


class CommandWriter:
    """Numbers the datagrams of one connection. Its first number, 1, resets the drone's counter."""

    def __init__(self) -> None:
        self._sequence = 0

    def keep_alive(self) -> bytes:
        return f"AT*COMWDG={self._next()}\r".encode()

    def clear_acknowledgement(self) -> bytes:
        return f"AT*CTRL={self._next()},5,0\r".encode()

    def configure(self, entry: Configuration) -> bytes:
        key, value = Configuration(entry).value  # the lookup refuses anything but a member
        return (
            f'AT*CONFIG_IDS={self._next()},"{_SESSION}","{_PROFILE}","{_APPLICATION}"\r'
            f'AT*CONFIG={self._next()},"{key}","{value}"\r'
        ).encode()

    def _next(self) -> int:
        self._sequence += 1
        return self._sequence
