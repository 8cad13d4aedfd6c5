"""The `streams` section of a configuration: USB and network cameras by name.

A source may hold a password anywhere in its address, so no message ever quotes one.
"""

import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from headwise.errors import InputError
from headwise.formats.documents import named_values, read_document
from headwise.geometry.camera_names import check_distinct

MAX_STREAMS, MAX_RATE_HZ = 16, 240
_SCHEMES = ("rtsp", "rtsps", "http", "https")
_DEVICE_PATTERNS = {
    "size": (r"[1-9]\d{1,3}x[1-9]\d{1,3}", "a width and height such as 1280x720"),
    "rate": (r"\d{1,3}(\.\d{1,3})?", f"1 to {MAX_RATE_HZ} frames a second"),
    "encoding": (r"[a-z0-9]{1,16}", "FFmpeg's name for it, such as mjpeg, yuyv422 or h264"),
}


@dataclass(frozen=True, repr=False)
class StreamSource:
    """An address, or a Video4Linux device with what to ask of it."""

    source: str
    size: str = ""
    rate: str = ""
    encoding: str = "mjpeg"  # two raw 720p cameras would overrun a USB 2 bus

    @property
    def scheme(self) -> str:
        """Empty for a device."""
        return self.source.partition("://")[0] if not self.source.startswith("/") else ""


def read_streams(path: Path) -> dict[str, StreamSource]:
    listed = named_values(read_document(path), str(path)).get("streams")
    if not isinstance(listed, dict) or not 0 < len(listed) <= MAX_STREAMS:
        raise InputError(
            f"{path} must have `streams:`, with a source for each of 1 to {MAX_STREAMS} names"
        )
    if any("@" in name or "://" in name for name in listed):
        raise InputError(f"{path}: a stream has an address for a name; write NAME: ADDRESS")
    check_distinct(listed)
    sources = {}
    for name, entry in listed.items():
        try:
            sources[name] = _source(entry)
        except InputError as error:
            raise InputError(f"{path}: stream {name}: {error}") from None
    return sources


def _source(entry: Any) -> StreamSource:
    values = {"source": entry} if isinstance(entry, str) else named_values(entry, "its entry")
    keys = ("source", *_DEVICE_PATTERNS)
    if not (
        values.keys() <= set(keys)
        and values.get("source")
        and all(isinstance(value, str) for value in values.values())
    ):
        raise InputError(f"give a source, and no other keys than {', '.join(keys)}")
    source = values.pop("source").strip()
    if not source.startswith("/dev/"):
        if values:
            raise InputError(f"{' and '.join(values)}: only for USB cameras; set it in the camera")
        return StreamSource(_address(source))
    asked = {key: value.lower().replace(" ", "").replace("×", "x") for key, value in values.items()}
    for key, value in asked.items():
        pattern, wanted = _DEVICE_PATTERNS[key]
        if not re.fullmatch(pattern, value, re.ASCII) or (
            key == "rate" and not 1 <= float(value) <= MAX_RATE_HZ
        ):
            raise InputError(f"its {key} is not valid; give {wanted}")
    return StreamSource(source, **asked)


def _address(text: str) -> str:
    scheme, separator, rest = text.partition("://")
    if not separator or scheme.lower() not in _SCHEMES:
        raise InputError(
            f"its source must be a device such as /dev/video0, or start with one of "
            f"{', '.join(f'{known}://' for known in _SCHEMES)}"
        )
    try:
        parts = urlsplit(text)
        # With a bare / ? or # in the password, the user's name would be dialled as a host.
        is_sound = parts.hostname and parts.port != 0 and text.count("@") == parts.netloc.count("@")
    except ValueError:
        is_sound = False
    if not is_sound or not text.isprintable():
        raise InputError(
            "its address has no clear host and port; in a password or path, write / ? # @ as "
            "%2F %3F %23 %40"
        )
    return f"{scheme.lower()}://{rest}"
