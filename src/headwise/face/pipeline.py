"""The face stages, called one after another without ROS."""

from dataclasses import replace

import numpy as np

from headwise.face import tracks
from headwise.face.model import OUTPUTS, FaceModel
from headwise.face.pose import FacePose
from headwise.face.settings import FaceSettings
from headwise.face.tables import FACE_SCORE
from headwise.face.tracker import FaceTracker
from headwise.geometry.camera import Camera, pinhole
from headwise.records import Frame, Table


class FacePipeline:
    """One camera's frames in, `face_states` out. A given model decides the features."""

    def __init__(
        self, camera: Camera, model: FaceModel | None = None, settings: FaceSettings | None = None
    ) -> None:
        settings = settings or FaceSettings()
        model = model or FaceModel.packaged(settings.features)
        self.tracker = FaceTracker(camera, replace(settings, features=model.features))
        self.pose = FacePose(model, settings)

    def step(self, frame: Frame) -> Table:
        return self.pose.step(self.tracker.step(frame))


def warm_up() -> None:
    """Load all compiled code, so that the first face or label does not stall a live node."""
    camera = pinhole("warm-up", 64, 48, 60)
    FaceTracker(camera).step(Frame(camera.name, 0, np.zeros((48, 64, 3), np.uint8)))
    tracks.warm_up()
    model, scores = FaceModel.packaged("haar"), np.ones(1, FACE_SCORE)
    model.learn(scores, np.zeros((1, len(OUTPUTS))))
    model.predict(scores)
