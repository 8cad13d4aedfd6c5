"""What faces are looked for in: a bag, videos or stills, with or without a calibration."""

import logging
from collections import Counter
from collections.abc import Generator, Iterable
from contextlib import closing
from pathlib import Path

from headwise.errors import InputError
from headwise.formats.bag_calibration import read_fixed_bag_cameras
from headwise.formats.bag_source import BagSource
from headwise.formats.calibration import read_cameras, read_fixed_cameras
from headwise.formats.camera_rolls import read_camera_rolls
from headwise.formats.recording import Recording, open_source
from headwise.formats.sources import EVERYTHING, Selection
from headwise.formats.stills import list_stills, read_still
from headwise.geometry.camera import ASSUMED_VIEW_DEG, Camera, pinhole
from headwise.geometry.camera_names import find_camera
from headwise.records import Frame

_STILLS_PER_SECOND = 2.0

_log = logging.getLogger(__name__)


class FaceFootage:
    """Frames, each with its camera. A frame's `camera` is its source: for a still, its file name.

    `cameras` is empty for stills. `rolls` has the cameras that are on their sides, in degrees.
    By camera, the latest pass read `frame_counts` frames, and `skipped` others as unreadable.
    """

    def __init__(
        self, path: Path, calibration: Path | None = None, selection: Selection = EVERYTHING
    ) -> None:
        self._calibration = calibration
        self._lenses = read_cameras(calibration) if calibration else ()
        self.rolls = read_camera_rolls(calibration, self._lenses) if calibration else {}
        self.stills = list_stills(path)
        self.cameras: tuple[Camera, ...] = ()
        self.frame_counts: Counter[str] = Counter()
        self.skipped: Counter[str] = Counter()
        self._bag: BagSource | None = None
        if self.stills:
            if selection != EVERYTHING:
                raise InputError(f"{path} holds stills; leave out --start, --end and --topic")
            self.length, self.frame_rate = len(self.stills), _STILLS_PER_SECOND
            if not self._lenses:
                _warn_uncalibrated(["the pictures"])
            return
        source = open_source(path, self._lenses, selection)
        if not self._lenses:
            self._bag = source if isinstance(source, BagSource) else None
            known = {name: self._bag and self._bag.lens(name) for name in source.streams}
            _warn_uncalibrated(name for name, lens in known.items() if not lens)
            self._lenses = tuple(
                known[name] or pinhole(name, stream.width, stream.height, ASSUMED_VIEW_DEG)
                for name, stream in source.streams.items()
            )
        self._recording = Recording(source, self._lenses)
        self.cameras, self.frame_rate = self._recording.cameras, self._recording.frame_rate
        self.length = sum(stream.frame_count for stream in source.streams.values())

    def fixed_cameras(self) -> tuple[Camera, ...]:
        """Those whose poses are known: from the calibration, or else from a bag's `/tf_static`."""
        if self._calibration:
            return read_fixed_cameras(self._calibration)
        return read_fixed_bag_cameras(self._bag) if self._bag else ()

    def __iter__(self) -> Generator[tuple[Camera, Frame], None, None]:
        for path in self.stills:
            image = read_still(path)
            yield self._camera_of(path, image.shape[1], image.shape[0]), Frame(path.name, 0, image)
        if self.cameras:
            yield from self._recorded()

    def _recorded(self) -> Generator[tuple[Camera, Frame], None, None]:
        by_name = {camera.name: camera for camera in self.cameras}
        misfits, causes = Counter[str](), {}
        with closing(self._recording.frames(may_resize=True)) as frames:  # as drones do
            for frame in frames:
                height, width = frame.image.shape[:2]
                try:
                    by_name[frame.camera] = by_name[frame.camera].for_stream(width, height)
                except InputError as error:
                    misfits[frame.camera] += 1
                    causes[frame.camera] = error
                else:
                    yield by_name[frame.camera], frame
        for name, count in misfits.items():
            _log.warning("skipped %d image(s): %s", count, causes[name])
        self.frame_counts = self._recording.frame_counts - misfits
        self.skipped = self._recording.skipped + misfits

    def _camera_of(self, still: Path, width: int, height: int) -> Camera:
        if not self._lenses:
            return pinhole("still", width, height, ASSUMED_VIEW_DEG)
        lens = self._lenses[0] if len(self._lenses) == 1 else find_camera(still.stem, self._lenses)
        if lens is None:
            raise InputError(
                f"the calibration has {len(self._lenses)} cameras, and {still.name} is named after "
                "none; give one with only the camera that took the pictures"
            )
        try:
            return lens.for_stream(width, height)
        except InputError as error:
            raise InputError(f"{still}: {error}") from error


def _warn_uncalibrated(sources: Iterable[str]) -> None:
    if names := ", ".join(sources):
        _log.warning(
            "assuming a %d° view for %s, so distances are rough; give --calibration for true ones",
            ASSUMED_VIEW_DEG,
            names,
        )
