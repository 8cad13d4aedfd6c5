"""`headwise.Faces`."""

import logging
import math
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np

from headwise.api.inputs import Clock, bgr_image, known_camera, stage_settings, swapped
from headwise.api.rows import file_rows
from headwise.arrays import Image
from headwise.drawing.faces import draw_faces
from headwise.errors import InputError
from headwise.face.footage import FootagePipelines
from headwise.face.model import FaceModel
from headwise.face.pipeline import FacePipeline
from headwise.face.settings import FaceSettings
from headwise.formats.calibration import read_cameras
from headwise.formats.camera_rolls import read_camera_rolls
from headwise.formats.face_footage import FaceFootage
from headwise.formats.faces import FACE_COLUMNS
from headwise.formats.prefetch import prefetched
from headwise.formats.sources import Selection
from headwise.geometry.camera import ASSUMED_VIEW_DEG, Camera, pinhole
from headwise.records import Frame, Table

_ANY_RANGE_M = max(FaceSettings.declarations()["max_range"][1].limits or ())

_log = logging.getLogger(__name__)


class Faces:
    """Faces in single cameras, as `headwise face` finds them.

    Rows have the columns of `faces.csv`. Images are in OpenCV's blue, green, red order unless `rgb`
    is set. `parameters` are those of `--set`.
    """

    def __init__(
        self,
        calibration: str | PathLike[str] | None = None,
        *,
        model: str | PathLike[str] | None = None,
        rgb: bool = False,
        **parameters: Any,
    ) -> None:
        self._settings: FaceSettings = stage_settings([FaceSettings], parameters)[0]
        features = self._settings.features
        self._model = FaceModel.load(Path(model)) if model else FaceModel.packaged(features)
        self._path = Path(calibration) if calibration else None
        self._lenses = read_cameras(self._path) if self._path else ()
        self._rolls = read_camera_rolls(self._path, self._lenses) if self._path else {}
        self._is_rgb, self._has_warned = rgb, False
        self.reset()

    def reset(self) -> None:
        """Forget the tracks and the time."""
        self._pipelines: dict[str, tuple[Camera, FacePipeline]] = {}
        self._clocks: dict[str, Clock] = defaultdict(Clock)
        self._latest: tuple[Image, Camera, Table] | None = None

    def step(self, image: Image, time: float | None = None, camera: str = "") -> np.ndarray:
        """The faces in a camera's next frame, at `time` seconds; with no time, in a still.

        `camera` is needed only to tell several apart.
        """
        image = bgr_image(image, self._is_rgb)
        lens = self._lens(camera, image.shape[1], image.shape[0])
        if time is None:
            return self._seen(self._pipeline(lens, is_still=True), lens, Frame(lens.name, 0, image))
        frame = Frame(lens.name, self._clocks[lens.name].stamp_ns(time), image)
        kept, pipeline = self._pipelines.get(lens.name, (lens, None))
        if not pipeline or (kept.width, kept.height) != (lens.width, lens.height):
            kept, pipeline = self._pipelines[lens.name] = lens, self._pipeline(lens)
        return self._seen(pipeline, kept, frame)

    def track(
        self, footage: str | PathLike[str], start: float = 0.0, end: float = math.inf
    ) -> Iterator[np.ndarray]:
        """The faces in each image of a bag, a video, or a folder of videos or of stills."""
        frames = FaceFootage(Path(footage), self._path, Selection(start, end))
        pipelines = FootagePipelines(self._model, self._settings, frames.rolls, bool(frames.stills))
        with prefetched(frames) as shots:
            for lens, frame in shots:
                yield self._seen(pipelines.next_for(lens), lens, frame)

    def draw(self) -> Image:
        """An annotated copy of the latest image, in its colour order."""
        if not self._latest:
            raise InputError("there is nothing to draw yet; call step or track first")
        image, lens, states = self._latest
        return swapped(draw_faces(image, lens, states, (lens.width, lens.height)), self._is_rgb)

    def _seen(self, pipeline: FacePipeline, lens: Camera, frame: Frame) -> np.ndarray:
        states = pipeline.step(frame)
        self._latest = frame.image, lens, states
        return file_rows(states, FACE_COLUMNS, source=frame.camera)

    def _lens(self, name: str, width: int, height: int) -> Camera:
        if len(self._lenses) == 1 and not name:
            return self._lenses[0].for_stream(width, height)
        if self._lenses:
            return known_camera(name, self._lenses).for_stream(width, height)
        if not self._has_warned:
            self._has_warned = True
            _log.warning(
                "assuming a %d° view, so distances are rough; give a calibration for true ones",
                ASSUMED_VIEW_DEG,
            )
        return pinhole(name or "camera", width, height, ASSUMED_VIEW_DEG)

    def _pipeline(self, lens: Camera, is_still: bool = False) -> FacePipeline:
        roll = self._rolls.get(lens.name, self._settings.camera_roll)
        settings = replace(self._settings, camera_roll=roll)
        if is_still:
            settings = replace(settings, max_range=_ANY_RANGE_M)
        return FacePipeline(lens, self._model, settings)
