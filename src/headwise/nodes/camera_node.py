"""What the nodes of one camera have in common: its name, its lens and its frames."""

from dataclasses import dataclass
from pathlib import Path

from headwise.formats.calibration import read_cameras
from headwise.formats.camera_rolls import read_camera_rolls
from headwise.geometry.camera import Camera
from headwise.geometry.camera_names import match_cameras
from headwise.messages import swarm_topics
from headwise.messages.frames import optical_frame
from headwise.nodes.base import HeadwiseNode, Shared
from headwise.nodes.feed import shared_feed
from headwise.settings import Settings, parameter


@dataclass(frozen=True)
class CameraSettings(Settings):
    camera: str = parameter("", "The camera's name; otherwise the last part of the namespace")
    calibration: str = parameter("", "A file with the camera's lens", unit="path")


class CameraNode(HeadwiseNode):
    """`calibrated` and `roll_deg` are what the calibration file says, if anything."""

    def __init__(self, name: str, shared: Shared) -> None:
        super().__init__(name, shared)
        settings = self.settings(CameraSettings)
        self.camera_name = settings.camera or self.get_namespace().rpartition("/")[2] or "camera"
        self.calibrated: Camera | None = None
        self.roll_deg = 0.0
        if settings.calibration:
            cameras = read_cameras(Path(settings.calibration))
            self.calibrated = match_cameras([self.camera_name], cameras)[self.camera_name]
            rolls = read_camera_rolls(Path(settings.calibration), cameras)
            self.roll_deg = rolls.get(self.calibrated.name, 0.0)
        # Stages fit the lens to each frame, and refuse one that it cannot fit.
        self.feed = shared_feed(self, {self.camera_name: swarm_topics.IMAGE}, lambda _: None)

    @property
    def frame_id(self) -> str:
        """The tf frame of the camera's images."""
        return self.feed.frame_ids.get(self.camera_name) or optical_frame(self.camera_name)
