"""`headwise.Room`."""

import logging
import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import closing
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np

from headwise.api.inputs import Clock, bgr_image, known_camera, stage_settings, swapped
from headwise.api.rows import file_rows
from headwise.arrays import Image
from headwise.drawing.room_picture import RoomPicture
from headwise.errors import InputError
from headwise.formats.calibration import read_calibration
from headwise.formats.columns import Column, Count
from headwise.formats.prefetch import prefetched
from headwise.formats.room_footage import open_room
from headwise.formats.sources import Selection
from headwise.formats.tables import HEAD_COLUMNS
from headwise.geometry.rig import Rig
from headwise.records import Frame, FrameSet, Table
from headwise.room.attention import Attention, looked_at
from headwise.room.levelling import level_rig
from headwise.room.pan_model import PanModel
from headwise.room.pipeline import RoomPipeline
from headwise.room.settings import AttentionSettings, PanSettings, TrackerSettings
from headwise.training.pan import cached_model

_COLUMNS = (*HEAD_COLUMNS, Column("looking_at"), Count("mutual"), Count("group"))

_log = logging.getLogger(__name__)


class Room:
    """Heads in a room of fixed, calibrated cameras, as `headwise room` finds them.

    Rows have the columns of `heads.csv`, and `looking_at`, `mutual` and `group`. Images are in
    OpenCV's blue, green, red order unless `rgb` is set. `cameras` names those that `step` will be
    given, if not all. `parameters` are those of `--set`.
    """

    def __init__(
        self,
        calibration: str | PathLike[str] | None = None,
        *,
        model: str | PathLike[str] | None = None,
        cameras: Sequence[str] | None = None,
        up: str = "auto",
        rgb: bool = False,
        **parameters: Any,
    ) -> None:
        self._settings = stage_settings(
            (TrackerSettings, PanSettings, AttentionSettings), parameters
        )
        self._path = Path(calibration) if calibration else None
        self._calibration = read_calibration(self._path) if self._path else None
        self._model = PanModel.load(Path(model)) if model else None
        self._names, self._up, self._is_rgb = cameras, up, rgb
        self.reset()

    def reset(self) -> None:
        """Forget the tracks and the time."""
        self._run: _Run | None = None
        self._clock = Clock()

    def step(self, images: Mapping[str, Image], time: float) -> np.ndarray:
        """The heads in one moment's images, by camera. `time` is in seconds.

        A camera may be missing from any moment.
        """
        if not isinstance(images, Mapping) or not images:
            raise InputError("give the images by their cameras' names, as in {'cam1': image}")
        if not self._calibration:
            raise InputError("step needs a calibration; give its file to Room")
        cameras = self._calibration.cameras
        if self._names is not None:
            cameras = [known_camera(name, cameras) for name in self._names]
        fitted, checked = {camera.name: camera for camera in cameras}, {}
        for name, given in images.items():
            camera = known_camera(name, cameras)
            if camera.name in checked:
                raise InputError(f"two images are of camera {camera.name}; give one")
            image = checked[camera.name] = bgr_image(given, self._is_rgb, f"the image of {name}")
            fitted[camera.name] = camera.for_stream(image.shape[1], image.shape[0])
        stamp_ns = self._clock.stamp_ns(time)
        frame_set = FrameSet(
            stamp_ns, tuple(Frame(n, stamp_ns, checked[n]) for n in sorted(checked))
        )
        if not self._run:
            self._run = self._started(self._calibration.rig(list(fitted.values())), [frame_set])
        return self._run.step(frame_set)

    def track(
        self, footage: str | PathLike[str], start: float = 0.0, end: float = math.inf
    ) -> Iterator[np.ndarray]:
        """Each moment's heads in a bag or a folder of videos, from `start` to `end` seconds."""
        recording, rig = open_room(Path(footage), self._path, Selection(start, end))
        self.reset()
        with closing(iter(recording)) as first_sets:
            run = self._run = self._started(rig, first_sets)
        with prefetched(recording) as frame_sets:
            for frame_set in frame_sets:
                yield run.step(frame_set)

    def draw(self) -> Image:
        """The latest annotated views beside the floor plan, in the images' colour order."""
        if not self._run or not self._run.latest:
            raise InputError("there is nothing to draw yet; call step or track first")
        return swapped(self._run.picture.draw(*self._run.latest), self._is_rgb)

    def _started(self, rig: Rig, first_sets: Iterable[FrameSet]) -> "_Run":
        rig = level_rig(rig, first_sets, self._up, self._model)
        if about_up := rig.level.describe():
            _log.warning("%s", about_up)
        begun = set()

        def announce(what: str, done: float) -> None:
            if what not in begun:
                begun.add(what)
                _log.warning("%s, once for this rig ...", what)

        return _Run(rig, self._model or cached_model(rig, announce), *self._settings)


class _Run:
    """The stages for one levelled rig, and what they last took and gave."""

    def __init__(
        self,
        rig: Rig,
        model: PanModel,
        tracking: TrackerSettings,
        smoothing: PanSettings,
        attending: AttentionSettings,
    ) -> None:
        self.rig = rig
        self.latest: tuple[FrameSet, Table, Table] | None = None
        self._first: Table | None = None
        self._pipeline = RoomPipeline(rig, model, tracking, smoothing)
        self._attention = Attention(rig, attending)

    @cached_property
    def picture(self) -> RoomPicture:
        picture = RoomPicture(self.rig)
        if self._first:  # its clock starts at the first moment that it draws
            picture.draw(FrameSet(self._first.stamp_ns, ()), self._first)
        return picture

    def step(self, frame_set: FrameSet) -> np.ndarray:
        states = self._pipeline.step(frame_set)
        looks = self._attention.step(states)
        self._first = self._first or states
        self.latest = frame_set, states, looks
        return file_rows(
            self.rig.level.table_out(states),
            _COLUMNS,
            looking_at=[looked_at(row, self.rig) for row in looks.rows],
            mutual=looks.rows["mutual"],
            group=looks.rows["group"],
        )
