"""Recorded footage, matched to its calibration."""

import logging
from collections import Counter
from collections.abc import Generator, Sequence
from contextlib import closing
from pathlib import Path

from headwise.errors import InputError
from headwise.formats.bag import is_bag
from headwise.formats.bag_parts import METADATA
from headwise.formats.bag_source import BagSource
from headwise.formats.bag_topics import CHOOSE, listed
from headwise.formats.grouping import FrameGrouper
from headwise.formats.sources import EVERYTHING, Selection, Source, Stream
from headwise.formats.video_source import VIDEO_SUFFIXES, VideoSource, is_video
from headwise.geometry.camera import Camera
from headwise.geometry.camera_names import match_cameras
from headwise.records import NANOSECONDS, Frame, FrameSet

_LOOP_NS = NANOSECONDS // 2  # a smaller step back is reordering

_log = logging.getLogger(__name__)


class Recording:
    """Iterating gives frame sets. Each iteration streams from the start, in bounded memory.

    `cameras` are those that have footage, in order of name, fitted to their streams.
    `length` and `frame_rate` are the greatest of any stream, by the files' headers. By camera,
    the latest pass read `frame_counts` frames, `skipped` others as unreadable, and `dropped` some
    that it had read as mistimed.
    """

    def __init__(self, source: Source, cameras: Sequence[Camera]) -> None:
        matched = _matched(source, cameras)
        in_order = sorted(matched.items(), key=lambda item: item[1].name)
        self._source = source
        self._camera_names = {stream: camera.name for stream, camera in in_order}
        self.cameras = tuple(
            _fitted(source.as_recorded(name, camera), source.streams[name])
            for name, camera in in_order
        )
        self.length = max(stream.frame_count for stream in source.streams.values())
        self.frame_rate = max(stream.frame_rate for stream in source.streams.values())
        self.frame_counts: Counter[str] = Counter()
        self.skipped: Counter[str] = Counter()
        self.dropped: Counter[str] = Counter()
        if absent := [camera.name for camera in cameras if camera not in matched.values()]:
            _log.warning("the recording has no footage of %s", listed(absent))

    def frames(self, may_resize: bool = False) -> Generator[Frame, None, None]:
        """Every camera's frames, in the order of recording, under the calibration's names."""
        sizes = {camera.name: (camera.height, camera.width) for camera in self.cameras}
        counts = self.frame_counts = Counter()
        misfits: Counter[str] = Counter()
        last_ns: dict[str, int] = {}
        has_looped = False
        with closing(self._source.read(self._camera_names)) as frames:
            for frame in frames:
                if frame.image.shape[:2] != sizes[frame.camera] and not may_resize:
                    misfits[frame.camera] += 1
                    continue
                if 0 < frame.stamp_ns < last_ns.get(frame.camera, 0) - _LOOP_NS and not has_looped:
                    has_looped = True
                    _log.warning(
                        "the time of %s goes back, as in a looping bag, so times will repeat in "
                        "the results; choose one pass with --start and --end",
                        frame.camera,
                    )
                last_ns[frame.camera] = frame.stamp_ns
                counts[frame.camera] += 1
                yield frame
        self.skipped = self._source.skipped + misfits
        for name, count in misfits.items():
            _log.warning("skipped %d image(s) of %s, as their size changed partway", count, name)
        if not counts:
            raise InputError("the recording has no readable frame in that range of time; widen it")

    def __iter__(self) -> Generator[FrameSet, None, None]:
        grouper = FrameGrouper(camera.name for camera in self.cameras)
        self.dropped = grouper.dropped
        with closing(self.frames()) as frames:
            for frame in frames:
                yield from grouper.add(frame)
        yield from grouper.flush()
        offsets_s = grouper.clock_offsets()
        for name, offset_s in offsets_s.items():
            _log.warning(
                "%s was left out, as its clock is %+.1f s off the others'; synchronise the clocks",
                name,
                offset_s,
            )
        for name, count in grouper.dropped.items():
            if name not in offsets_s:
                _log.warning(
                    "dropped %d frame(s) of %s that were late or out of order", count, name
                )


def open_recording(
    path: Path, cameras: Sequence[Camera], selection: Selection = EVERYTHING
) -> Recording:
    """A bag, a folder with one video per camera, or one video."""
    return Recording(open_source(Path(path), cameras, selection), cameras)


def open_source(
    path: Path, cameras: Sequence[Camera] = (), selection: Selection = EVERYTHING
) -> Source:
    """Footage before it is matched to any calibration."""
    if not path.exists():
        raise InputError(f"{path} does not exist; check the path")
    if not path.is_dir():
        return (
            BagSource(path, cameras, selection) if is_bag(path) else VideoSource([path], selection)
        )
    entries = sorted(path.iterdir())
    videos = [entry for entry in entries if is_video(entry) and not entry.is_dir()]
    if videos and not (path / METADATA).is_file():
        return VideoSource(videos, selection)
    if is_bag(path):
        return BagSource(path, cameras, selection)
    if inner := [entry for entry in entries if is_bag(entry)]:
        raise InputError(f"{path} is not a bag, but holds one; give {inner[0]}")
    raise InputError(
        f"{path} holds no bag and no videos; give a bag, or a folder with one video per camera "
        f"({', '.join(VIDEO_SUFFIXES)})"
    )


def _matched(source: Source, cameras: Sequence[Camera]) -> dict[str, Camera]:
    try:
        return match_cameras(list(source.streams), cameras)
    except InputError as error:
        if not isinstance(source, BagSource):
            raise
        topics = listed(source.topics.values())
        raise InputError(f"{error}; or {CHOOSE} among {topics}") from error


def _fitted(camera: Camera, stream: Stream) -> Camera:
    fitted = camera.for_stream(stream.width, stream.height)
    if fitted is not camera and camera.is_sized:
        is_cropped = camera.is_cropped_to(stream.width, stream.height)
        _log.warning(
            "%s was calibrated at %d × %d but records %d × %d; taking that for %s",
            *(camera.name, camera.width, camera.height, stream.width, stream.height),
            "cropping" if is_cropped else "resizing",
        )
    return fitted
