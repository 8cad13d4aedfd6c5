"""Running the face stages over every source of some footage."""

from collections.abc import Mapping
from dataclasses import replace

from headwise.face.model import FaceModel
from headwise.face.pipeline import FacePipeline
from headwise.face.settings import FaceSettings
from headwise.geometry.camera import Camera

_ANY_RANGE_M = 1000.0


class FootagePipelines:
    """A pipeline for each camera. Stills share nothing, and are searched at any range."""

    def __init__(
        self, model: FaceModel, settings: FaceSettings, rolls: Mapping[str, float], are_stills: bool
    ) -> None:
        self._model, self._rolls, self._are_stills = model, rolls, are_stills
        self._settings = replace(settings, max_range=_ANY_RANGE_M) if are_stills else settings
        self._pipelines: dict[tuple[str, int, int], FacePipeline] = {}

    def next_for(self, camera: Camera) -> FacePipeline:
        """The pipeline that is to take this camera's next frame."""
        key = (camera.name, camera.width, camera.height)
        if key not in self._pipelines:
            if self._are_stills:  # there may be as many sizes as pictures
                self._pipelines.clear()
            roll = self._rolls.get(camera.name, self._settings.camera_roll)
            settings = replace(self._settings, camera_roll=roll)
            self._pipelines[key] = FacePipeline(camera, self._model, settings)
        if self._are_stills:
            self._pipelines[key].tracker.reset()
        return self._pipelines[key]
