"""Video files as camera streams, timed from 0 by their presentation stamps."""

import heapq
import logging
import math
from collections import defaultdict
from collections.abc import Generator, Iterator, Mapping, Sequence
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass
from fractions import Fraction
from pathlib import Path
from typing import Any

import av
import numpy as np
from av.video.reformatter import VideoReformatter

from headwise.errors import InputError
from headwise.formats.camera_names import check_distinct
from headwise.formats.sources import Stream
from headwise.records import NANOSECONDS, Frame

VIDEO_SUFFIXES = (".mp4", ".mov", ".m4v", ".avi", ".mkv", ".webm", ".mpg", ".mts", ".ts", ".wmv")
_SLACK_S, _SLACK_FRAMES = 0.25, 3  # sound tracks and rounding make lengths differ this much
_LEAST_SHARE_OF_LONGEST = 0.9  # cameras that are stopped by hand never end together

_log = logging.getLogger(__name__)


def is_video(path: Path) -> bool:
    """By name. Hidden files are not videos: macOS leaves `._cam1.mp4` beside each real one."""
    return path.suffix.lower() in VIDEO_SUFFIXES and not path.name.startswith(".")


class VideoSource:
    """Videos that start together, each named after its camera."""

    def __init__(self, paths: Sequence[Path]) -> None:
        check_distinct(path.stem for path in paths)
        self._paths = {path.stem: path for path in paths}
        self.streams = {name: _survey(path) for name, path in self._paths.items()}
        self._compare_lengths()

    def read(self, camera_names: Mapping[str, str]) -> Generator[Frame, None, None]:
        with ExitStack() as stack:
            videos = [
                stack.enter_context(closing(_decode(self._paths[stream], camera)))
                for stream, camera in camera_names.items()
            ]
            yield from heapq.merge(*videos, key=lambda frame: frame.stamp_ns)

    def _compare_lengths(self) -> None:
        longest = max(self.streams, key=lambda name: self.streams[name].duration_s)
        full_s = self.streams[longest].duration_s
        for name, stream in self.streams.items():
            if not _falls_short(stream.duration_s, full_s, 1 / stream.frame_rate):
                continue
            finding = (
                f"{self._paths[name]} ends after {stream.duration_s:.2f} s, but "
                f"{self._paths[longest].name} lasts {full_s:.2f} s"
            )
            if stream.duration_s < _LEAST_SHARE_OF_LONGEST * full_s:
                raise InputError(f"{finding}; copy it again, or cut the videos to one length")
            _log.warning("%s; the rest is read without it", finding)


def _falls_short(length_s: float, expected_s: float, period_s: float) -> bool:
    return expected_s - length_s > max(_SLACK_S, _SLACK_FRAMES * period_s)


def _unreadable(path: Path, cause: str) -> InputError:
    return InputError(f"cannot read video {path}: {cause}; copy or export it again")


@contextmanager
def _open(path: Path) -> Iterator[tuple[Any, Any]]:
    """A container and its video stream."""
    try:
        # An absolute path cannot be taken for a URL.
        with av.open(str(path.absolute())) as container:
            if not container.streams.video:
                raise _unreadable(path, "it has no pictures")
            yield container, container.streams.video[0]
    except av.FFmpegError as error:
        raise _unreadable(path, str(error.strerror).lower()) from error


def _period_s(video: Any) -> Fraction:
    rate = video.guessed_rate or video.average_rate
    return Fraction(rate.denominator, rate.numerator) if rate else Fraction(1, 30)


def _seconds(ticks: int, video: Any) -> Fraction:
    return Fraction(ticks * video.time_base.numerator, video.time_base.denominator)


@dataclass
class _Track:
    """What one track's packets add up to, in its own time base."""

    packets: int = 0
    start: float = math.inf
    last: float = -math.inf
    end: float = -math.inf
    ends_mid_packet: bool = False

    def add(self, packet: Any) -> None:
        self.packets += 1
        self.ends_mid_packet = packet.is_corrupt
        if (stamp := packet.dts if packet.pts is None else packet.pts) is not None:
            self.start, self.last = min(self.start, stamp), max(self.last, stamp)
            self.end = max(self.end, stamp + (packet.duration or 0))

    def seconds_until(self, ticks: float, stream: Any) -> float:
        return float(_seconds(int(max(ticks - self.start, 0)), stream))


def _survey(path: Path) -> Stream:
    """Walk the packets without decoding them, so that a cut file is refused before any work."""
    with closing(_decode(path, path.stem)) as frames:
        frame = next(frames, None)
    if frame is None:
        raise _unreadable(path, "it has no frames")
    with _open(path) as (container, video):
        tracks: defaultdict[int, _Track] = defaultdict(_Track)
        for packet in container.demux():
            if packet.size and not packet.is_discard:
                tracks[packet.stream.index].add(packet)
        pictures, period_s = tracks[video.index], float(_period_s(video))
        span_s = pictures.seconds_until(pictures.last, video) or (pictures.packets - 1) * period_s
        # Some headers give only the length of the longest track, which may be the sound.
        present_s = max(t.seconds_until(t.end, container.streams[i]) for i, t in tracks.items())
        promised_s = _promised_s(container, video)
    if pictures.ends_mid_packet or _falls_short(present_s, promised_s, period_s):
        raise _unreadable(path, f"it is cut short at {present_s:.2f} of {promised_s:.2f} s")
    height, width = frame.image.shape[:2]
    return Stream(width, height, pictures.packets, span_s + period_s)


def _promised_s(container: Any, video: Any) -> float:
    """The length that the file's header gives."""
    if container.format.name == "avi":  # FFmpeg shrinks an AVI's duration to fit the file's size
        return float(_seconds(video.frames, video))
    if video.duration:
        return float(_seconds(video.duration, video))
    # Matroska gives the time at which it ends, rather than a length.
    return ((container.duration or 0) - (container.start_time or 0)) / av.time_base


def _decode(path: Path, camera: str) -> Generator[Frame, None, None]:
    with _open(path) as (container, video):
        converter = VideoReformatter()  # shared, since setting one up costs more than using it
        period_s = _period_s(video)
        start_s = None
        for index, picture in enumerate(container.decode(video)):
            time_s = index * period_s if picture.pts is None else _seconds(picture.pts, video)
            start_s = time_s if start_s is None else start_s
            image: Any = converter.reformat(picture, format="bgr24").to_ndarray()
            # Phones store portrait video on its side. OpenCV, and so calibration tools, turn it.
            upright = np.ascontiguousarray(np.rot90(image, round(picture.rotation / 90)))
            yield Frame(camera, round((time_s - start_s) * NANOSECONDS), upright)
