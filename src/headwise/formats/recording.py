"""Recorded footage, matched to its calibration."""

import logging
from collections.abc import Generator, Sequence
from contextlib import closing
from pathlib import Path

from headwise.errors import InputError
from headwise.formats.bag_source import BagSource, is_bag
from headwise.formats.camera_names import match_cameras
from headwise.formats.grouping import FrameGrouper
from headwise.formats.sources import Source, Stream
from headwise.formats.video_source import VIDEO_SUFFIXES, VideoSource, is_video
from headwise.geometry.camera import Camera
from headwise.records import Frame, FrameSet

_log = logging.getLogger(__name__)


class Recording:
    """Iterating gives frame sets. Each iteration streams from the start, in bounded memory.

    `cameras` are those that have footage, in order of name, fitted to their streams' sizes.
    `length` and `frame_rate` are the greatest of any stream; where cameras are not in step, the
    number of frame sets differs a little from `length`.
    """

    def __init__(self, source: Source, cameras: Sequence[Camera]) -> None:
        matched = match_cameras(list(source.streams), cameras)
        in_order = sorted(matched.items(), key=lambda item: item[1].name)
        self._source = source
        self._camera_names = {stream: camera.name for stream, camera in in_order}
        self.cameras = tuple(_fitted(camera, source.streams[name]) for name, camera in in_order)
        self.length = max(stream.frame_count for stream in source.streams.values())
        self.frame_rate = max(stream.frame_rate for stream in source.streams.values())
        if absent := [camera.name for camera in cameras if camera not in matched.values()]:
            _log.warning("the recording has no footage of %s", ", ".join(absent))

    def frames(self, may_resize: bool = False) -> Generator[Frame, None, None]:
        """Every camera's frames, in the order of recording, under the calibration's names."""
        sizes = {camera.name: (camera.width, camera.height) for camera in self.cameras}
        with closing(self._source.read(self._camera_names)) as frames:
            for frame in frames:
                height, width = frame.image.shape[:2]
                if (width, height) != sizes[frame.camera] and not may_resize:
                    raise InputError(
                        f"the images of {frame.camera} change size to {width} × {height} "
                        "partway; split the recording there"
                    )
                yield frame

    def __iter__(self) -> Generator[FrameSet, None, None]:
        grouper = FrameGrouper(camera.name for camera in self.cameras)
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


def open_recording(path: Path, cameras: Sequence[Camera]) -> Recording:
    """A bag, a folder with one video per camera, or one video."""
    return Recording(open_source(Path(path), cameras), cameras)


def open_source(path: Path, cameras: Sequence[Camera] = ()) -> Source:
    """Footage before it is matched to any calibration."""
    if not path.exists():
        raise InputError(f"{path} does not exist; check the path")
    if is_bag(path):
        return BagSource(path, cameras)
    if not path.is_dir():
        return VideoSource([path])
    files = sorted(entry for entry in path.iterdir() if not entry.is_dir())
    if videos := [file for file in files if is_video(file)]:
        return VideoSource(videos)
    if any(map(is_bag, files)):
        raise InputError(
            f"{path} has no metadata.yaml; run `ros2 bag reindex` on it, or give one file in it"
        )
    if inner := [entry for entry in sorted(path.iterdir()) if is_bag(entry)]:
        raise InputError(f"{path} is not a bag, but holds one; give {inner[0]}")
    raise InputError(
        f"{path} holds no bag and no videos; give a bag, or a folder with one video per camera "
        f"({', '.join(VIDEO_SUFFIXES)})"
    )


def _fitted(camera: Camera, stream: Stream) -> Camera:
    fitted = camera.for_stream(stream.width, stream.height)
    if fitted is not camera:
        is_cropped = camera.is_cropped_to(stream.width, stream.height)
        _log.warning(
            "%s was calibrated at %d × %d but records %d × %d; taking that for %s",
            *(camera.name, camera.width, camera.height, stream.width, stream.height),
            "cropping" if is_cropped else "resizing",
        )
    return fitted
