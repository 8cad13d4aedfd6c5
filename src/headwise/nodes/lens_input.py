"""A camera's lens, from its calibration file, from `camera_info`, or else assumed."""

import time

import numpy as np

from headwise.geometry.camera import ASSUMED_VIEW_DEG, Camera, pinhole
from headwise.messages import swarm_topics
from headwise.nodes.camera_node import CameraNode
from headwise.nodes.info_input import InfoInput
from headwise.records import Frame

_PATIENCE_S = 2.0  # from the first image, for its `camera_info` to be found
_SAME_LENS = 2e-3  # as a share of the image's size, and in distortion coefficients


class LensInput:
    def __init__(self, node: CameraNode) -> None:
        self._name, self._lens = node.camera_name, node.calibrated
        self._assumed: Camera | None = None
        self._told: Camera | None = None
        self._first_frame_at: float | None = None
        self._info = InfoInput(node, self._name, swarm_topics.IMAGE)
        self._info.input.wanted = self._lens is None

    def lens_for(self, frame: Frame) -> Camera | None:
        """The same object until the lens itself changes; None while it may still be told."""
        if (told := self._info.lens) and told is not self._told:
            self._told = told
            if not (self._lens and _is_resized(self._lens, told)):
                self._lens = told
        if self._lens:
            return self._lens
        self._first_frame_at = self._first_frame_at or time.monotonic()
        if not self._info.has_heard and time.monotonic() - self._first_frame_at < _PATIENCE_S:
            return None
        height, width = frame.image.shape[:2]
        if not self._assumed or (self._assumed.width, self._assumed.height) != (width, height):
            self._assumed = pinhole(self._name, width, height, ASSUMED_VIEW_DEG)
        self._info.input.health.trouble(
            "assumed",
            f"uncalibrated, so a {ASSUMED_VIEW_DEG}° view is assumed and distances are rough; "
            "publish a calibrated camera_info, or set calibration",
        )
        return self._assumed


def _is_resized(first: Camera, second: Camera) -> bool:
    """Whether two cameras are one lens, so that tracks need not start anew."""

    def outline(camera: Camera) -> np.ndarray:
        shares = camera.matrix[:2] / [[camera.width], [camera.height]]
        distortion = np.append(camera.distortion, np.zeros(8))[:8]
        return np.array([*shares.ravel(), *distortion, camera.width / camera.height])

    return np.allclose(outline(first), outline(second), rtol=0, atol=_SAME_LENS)
