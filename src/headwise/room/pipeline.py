"""The room's stages, called one after another without ROS."""

import numpy as np

from headwise.geometry.rig import Rig
from headwise.records import Frame, FrameSet, Table
from headwise.room.classifier import PanClassifier
from headwise.room.features import FeatureExtractor
from headwise.room.pan_model import PanModel
from headwise.room.settings import PanSettings, TrackerSettings
from headwise.room.tracker import HeadTracker


class RoomPipeline:
    """Frame sets in, `head_states` out."""

    def __init__(
        self,
        rig: Rig,
        model: PanModel,
        settings: TrackerSettings | None = None,
        pan_settings: PanSettings | None = None,
    ) -> None:
        model.check_rig(rig)
        self.tracker = HeadTracker(rig, settings, model.retouches)
        self.extractor = FeatureExtractor(rig)
        self._needs_cells = model.features != "descriptor"
        self.classifier = PanClassifier(model, pan_settings)

    def step(self, frame_set: FrameSet) -> Table:
        heads = self.tracker.step(frame_set)
        features = self.extractor.step(frame_set, heads) if self._needs_cells else heads
        return self.classifier.step(features)


def warm_up(rig: Rig) -> None:
    """Load all compiled code, so that the first person to appear does not stall a live node."""
    frames = (Frame(c.name, 0, np.zeros((c.height, c.width, 3), np.uint8)) for c in rig.cameras)
    frame_set = FrameSet(0, tuple(frames))
    FeatureExtractor(rig).step(frame_set, HeadTracker(rig).rehearse(frame_set))
