"""A camera's lens, from the `camera_info` that goes with its images."""

import posixpath

from sensor_msgs.msg import CameraInfo

from headwise.errors import InputError
from headwise.formats.camera_info import camera_from_info
from headwise.geometry.camera import Camera
from headwise.messages.swarm_topics import CAMERA_INFO
from headwise.nodes.base import HeadwiseNode
from headwise.nodes.inputs import ImageSettings, Input, Route, info_topic


class InfoInput:
    """`lens` is the last sound one, which a blank or broken message never replaces."""

    def __init__(self, node: HeadwiseNode, camera: str, image_topic: str) -> None:
        self.lens: Camera | None = None
        self.has_heard = False
        self._camera, self._fault = camera, ""
        self._described: tuple[object, ...] = ()
        geometry = node.settings(ImageSettings).image_geometry
        leaf = node.resolve_topic_name(image_topic).removesuffix("/compressed").rpartition("/")[2]
        self._is_rectified = "rect" in leaf.split("_") if geometry == "auto" else geometry != "raw"
        own = posixpath.join(posixpath.dirname(image_topic), CAMERA_INFO)
        routes = [Route(t, CameraInfo) for t in dict.fromkeys([info_topic(node, image_topic), own])]
        self.input = Input(node, own, routes, self._on_info, optional=True, latched=True)

    def explain(self) -> str:
        """Why there is no lens."""
        return self._fault or self.input.explain_silence()

    def _on_info(self, info: CameraInfo) -> None:
        self.has_heard = True
        sizes = info.width, info.height, info.binning_x, info.binning_y, info.roi
        described = (
            *sizes,
            info.distortion_model,
            *(m.tobytes() for m in (info.k, info.d, info.p)),
        )
        if described == self._described:
            return
        try:
            self.lens = camera_from_info(info, self._camera, self._is_rectified)
            self._described = described
        except InputError as error:
            self._fault = str(error)
            if self.lens is None:
                self.input.health.trouble("uncalibrated", error)
            else:
                self.input.health.trouble("bad", "a blank or broken message; keeping the last lens")
