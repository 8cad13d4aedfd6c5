"""Video files as camera streams, timed from 0 by their presentation stamps."""

import heapq
import logging
from collections import Counter
from collections.abc import Generator, Iterator, Mapping, Sequence
from contextlib import ExitStack, closing, contextmanager
from fractions import Fraction
from pathlib import Path
from typing import Any

import av
import cv2
from av.video.reformatter import VideoReformatter

from headwise.arrays import Image
from headwise.errors import InputError
from headwise.formats.images import check_size
from headwise.formats.sources import EVERYTHING, Selection, Stream
from headwise.geometry.camera import Camera
from headwise.geometry.camera_names import check_distinct
from headwise.records import NANOSECONDS, Frame

VIDEO_SUFFIXES = (".mp4", ".mov", ".m4v", ".avi", ".mkv", ".webm", ".mpg", ".mts", ".ts", ".wmv")
_SLACK_S, _SLACK_FRAMES = 0.25, 3  # sound tracks and rounding make lengths differ this much
_TURNS = {1: cv2.ROTATE_90_COUNTERCLOCKWISE, 2: cv2.ROTATE_180, 3: cv2.ROTATE_90_CLOCKWISE}

_log = logging.getLogger(__name__)


def is_video(path: Path) -> bool:
    """By name. Hidden files are not videos: macOS leaves `._cam1.mp4` beside each real one."""
    return path.suffix.lower() in VIDEO_SUFFIXES and not path.name.startswith(".")


class VideoSource:
    """Videos that start together, each named after its camera."""

    def __init__(self, paths: Sequence[Path], selection: Selection = EVERYTHING) -> None:
        if selection.topics:
            raise InputError(f"{paths[0]} is a video, which has no topics; leave out --topic")
        check_distinct(path.stem for path in paths)
        self._selection = selection
        self._videos = {path.stem: _Video(path) for path in paths}
        selection.share_of(max(video.length_s for video in self._videos.values()))
        self.streams = {name: video.stream(selection) for name, video in self._videos.items()}
        self.skipped: Counter[str] = Counter()

    def as_recorded(self, stream: str, camera: Camera) -> Camera:
        return camera

    def read(
        self, camera_names: Mapping[str, str], start_s: float = 0.0
    ) -> Generator[Frame, None, None]:
        skipped = self.skipped = Counter()
        span_ns, last_ns = self._selection.span_ns(0, start_s), {}
        videos = {camera: self._videos[stream] for stream, camera in camera_names.items()}
        with ExitStack() as stack:
            streams = [
                stack.enter_context(closing(video.frames(camera, *span_ns, skipped)))
                for camera, video in videos.items()
            ]
            for frame in heapq.merge(*streams, key=lambda frame: frame.stamp_ns):
                last_ns[frame.camera] = frame.stamp_ns
                yield frame
        for camera, count in skipped.items():
            _log.warning("skipped %d damaged frame(s) of %s", count, videos[camera].path)
        _compare_ends({videos[camera]: ns / NANOSECONDS for camera, ns in last_ns.items()})


class _Video:
    """One file. Opening it reads only its header and its first picture."""

    def __init__(self, path: Path) -> None:
        self.path = path
        with _open(path) as (container, video):
            if video.codec_context.width:
                check_size(video.codec_context.width, video.codec_context.height, str(path))
            rate = video.guessed_rate or video.average_rate
            self.period_s = Fraction(rate.denominator, rate.numerator) if rate else Fraction(1, 30)
            self.length_s = _promised_s(container, video)
            self._rate = float(video.average_rate or 1 / self.period_s)
            first = next(filter(None, _Decoding(container, video)), None)
            if first is None:
                raise _unreadable(path, "it has no frames")
            # AVI stores no times, and FFmpeg's guesses follow the order of decoding.
            is_reordered = container.format.name == "avi" and video.codec_context.has_b_frames
            self._is_stamped = first.pts is not None and not is_reordered
            self._origin_s = _seconds(first.pts or 0, video)
            self._height, self._width = _upright(first, VideoReformatter()).shape[:2]

    def stream(self, selection: Selection) -> Stream:
        chosen_s = max(min(selection.end_s, self.length_s) - selection.start_s, 0)
        return Stream(self._width, self._height, round(chosen_s * self._rate), self._rate)

    def frames(
        self, camera: str, start_ns: int, end_ns: int, skipped: Counter[str]
    ) -> Generator[Frame, None, None]:
        converter = VideoReformatter()  # shared, since setting one up costs more than using it
        may_seek = start_ns > 0 and self._is_stamped and self._seeks_to(start_ns)
        with _open(self.path) as (container, video):
            if may_seek:
                self._seek(container, video, start_ns)
            decoding = _Decoding(container, video)
            for index, picture in enumerate(decoding):
                if picture is None:
                    skipped[camera] += 1
                    continue
                stamp_ns = self._stamp_ns(picture, video, index)
                if stamp_ns >= end_ns:
                    return
                if stamp_ns >= start_ns:
                    yield Frame(camera, stamp_ns, _upright(picture, converter))
        present_s = max(decoding.reached_s - float(self._origin_s), 0)
        if decoding.ends_badly or _falls_short(present_s, self.length_s, self.period_s):
            _log.warning(
                "%s is cut short; using what is readable, up to %.1f s", self.path, present_s
            )

    def _stamp_ns(self, picture: Any, video: Any, index: int) -> int:
        if picture.pts is None or not self._is_stamped:
            return round(index * self.period_s * NANOSECONDS)
        return round((_seconds(picture.pts, video) - self._origin_s) * NANOSECONDS)

    def _seek(self, container: Any, video: Any, stamp_ns: int) -> None:
        time_s = self._origin_s + Fraction(stamp_ns, NANOSECONDS)
        container.seek(int(time_s / _seconds(1, video)), stream=video)

    def _seeks_to(self, stamp_ns: int) -> bool:
        """Files without an index land on a later key frame, and are decoded from the start."""
        with _open(self.path) as (container, video):
            try:
                self._seek(container, video, stamp_ns)
            except av.FFmpegError:
                return False
            first = next(iter(_Decoding(container, video)), None)
            is_stamped = first is not None and first.pts is not None
            return is_stamped and self._stamp_ns(first, video, 0) <= stamp_ns


class _Decoding:
    """A container's pictures, with None for each that is damaged, and how far it got."""

    def __init__(self, container: Any, video: Any) -> None:
        self._container, self._video = container, video
        self.reached_s, self.ends_badly = 0.0, False

    def __iter__(self) -> Iterator[Any]:
        try:
            # Some headers give only the length of the longest track, which may be the sound.
            for packet in self._container.demux():
                ticks = packet.dts if packet.pts is None else packet.pts
                if packet.size and ticks is not None:
                    end_s = float(_seconds(ticks + (packet.duration or 0), packet.stream))
                    self.reached_s, self.ends_badly = max(self.reached_s, end_s), packet.is_corrupt
                if packet.size and packet.stream.index == self._video.index:
                    yield from self._decoded(packet)
        except av.FFmpegError:
            self.ends_badly = True
        yield from self._decoded(None)  # those that the decoder still holds

    def _decoded(self, packet: Any) -> Sequence[Any]:
        try:
            return list(self._video.codec_context.decode(packet))
        except av.FFmpegError:
            return [None]


def _compare_ends(last_s: Mapping[_Video, float]) -> None:
    for video, time_s in last_s.items():
        longest = max(last_s, key=last_s.__getitem__)
        if _falls_short(time_s, last_s[longest], video.period_s):
            _log.warning(
                "%s ends after %.2f s, but %s lasts %.2f s; the rest was read without it",
                *(video.path, time_s + video.period_s),
                *(longest.path.name, last_s[longest] + longest.period_s),
            )


def _falls_short(length_s: float, expected_s: float, period_s: Fraction) -> bool:
    return expected_s - length_s > max(_SLACK_S, _SLACK_FRAMES * float(period_s))


def _unreadable(path: Path, cause: str) -> InputError:
    return InputError(f"cannot read video {path}: {cause}; copy or export it again")


@contextmanager
def _open(path: Path) -> Iterator[tuple[Any, Any]]:
    """A container and its video stream."""
    try:
        # An absolute path cannot be taken for a URL.
        with av.open(str(path.absolute())) as container:
            if not container.streams.video or not container.streams.video[0].codec_context:
                raise _unreadable(path, "it has no pictures in a known format")
            yield container, container.streams.video[0]
    except av.FFmpegError as error:
        raise _unreadable(path, _cause(path, error)) from error


def _cause(path: Path, error: av.FFmpegError) -> str:
    if isinstance(error, av.InvalidDataError | av.EOFError):
        with path.open("rb") as stream:
            if stream.read(8).endswith(b"ftyp"):
                return "it is cut short before its index, without which no frame can be found"
    return str(error.strerror).lower()


def _seconds(ticks: int, stream: Any) -> Fraction:
    return Fraction(ticks * stream.time_base.numerator, stream.time_base.denominator)


def _promised_s(container: Any, video: Any) -> float:
    """The length that the file's header gives, or 0."""
    if container.format.name == "avi":  # FFmpeg shrinks an AVI's duration to fit the file's size
        return float(_seconds(video.frames, video))
    if video.duration:
        return float(_seconds(video.duration, video))
    # Matroska gives the time at which it ends, rather than a length.
    return float(max((container.duration or 0) - (container.start_time or 0), 0) / av.time_base)


def _upright(picture: Any, converter: VideoReformatter) -> Image:
    """Phones store portrait video on its side. OpenCV, and so calibration tools, turn it."""
    image: Any = converter.reformat(picture, format="bgr24").to_ndarray()
    if turns := round(picture.rotation / 90) % 4:
        return cv2.rotate(image, _TURNS[turns])
    return image if image.flags.c_contiguous else image.copy()
