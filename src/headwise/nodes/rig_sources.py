"""A room's calibration, gathered from each camera's `camera_info` and `optical_pose`."""

import time
from collections.abc import Callable, Sequence
from types import SimpleNamespace

from geometry_msgs.msg import PoseStamped
from rclpy.node import Node

from headwise.errors import InputError
from headwise.formats.calibration_content import Calibration
from headwise.formats.tf_tree import TfTree
from headwise.geometry.camera import Camera
from headwise.geometry.camera_names import check_distinct, ros_name
from headwise.geometry.rig import MAX_CAMERAS, MIN_CAMERAS, Rig
from headwise.messages.swarm_topics import CAMERA_INFO
from headwise.messages.topics import OPTICAL_POSE, camera_topic
from headwise.nodes.base import HeadwiseNode
from headwise.nodes.info_input import InfoInput
from headwise.nodes.inputs import LOG_AFTER_S, LOOK_EVERY_S, Input, Route

_SETTLING_S = 2.0  # with no new camera, after which the search is over
_PATIENCE_S = 10.0  # for the calibration of a camera that was found, not named


def cameras_on_graph(node: Node) -> list[str]:
    """Each NAME for which something publishes `NAME/camera_info` in the node's namespace."""
    prefix, suffix = node.get_namespace().rstrip("/") + "/", f"/{CAMERA_INFO}"
    names = (
        topic[len(prefix) : -len(suffix)]
        for topic, _ in node.get_topic_names_and_types()
        if topic.startswith(prefix) and topic.endswith(suffix) and node.count_publishers(topic)
    )
    return sorted(name for name in names if name == ros_name(name))


class _CameraTopics:
    def __init__(self, node: HeadwiseNode, name: str, world_frame: str) -> None:
        self._name, self._world_frame = name, world_frame.removeprefix("/")
        self._info = InfoInput(node, name, camera_topic(name))
        self._tree: TfTree | None = None
        route = Route(camera_topic(name, OPTICAL_POSE), PoseStamped)
        self._poses = Input(node, route.topic, [route], self._on_pose, optional=True, latched=True)

    def camera(self) -> Camera:
        """It raises `InputError` with what is still missing."""
        if self._info.lens is None:
            raise InputError(self._info.explain())
        if self._tree is None:
            cause = self._poses.health.last_trouble or self._poses.explain_silence()
            raise InputError(
                f"camera {self._name} has no pose, which the frames node takes from tf; {cause}"
            )
        return self._tree.posed(self._info.lens, OPTICAL_POSE, self._world_frame)

    def close(self) -> None:
        self._info.input.wanted = self._poses.wanted = False

    def _on_pose(self, message: PoseStamped) -> None:
        if message.header.frame_id.removeprefix("/") != self._world_frame:
            raise InputError(
                f"it is in the frame {message.header.frame_id!r}, not {self._world_frame!r}; "
                "set world_frame"
            )
        link = SimpleNamespace(translation=message.pose.position, rotation=message.pose.orientation)
        stamped = SimpleNamespace(
            header=message.header, child_frame_id=OPTICAL_POSE, transform=link
        )
        tree = TfTree()
        tree.add(SimpleNamespace(transforms=[stamped]))
        self._tree = tree


class RigFromTopics:
    """Calls `found` once, with the rig of the named cameras, or else of those on the graph.

    A named camera is awaited for ever. One that was merely found is left out in the end.
    """

    def __init__(
        self,
        node: HeadwiseNode,
        names: Sequence[str],
        world_frame: str,
        found: Callable[[Rig], None],
    ) -> None:
        check_distinct(names)
        if names and not MIN_CAMERAS <= len(names) <= MAX_CAMERAS:
            raise InputError(f"cameras lists {len(names)}; name {MIN_CAMERAS} to {MAX_CAMERAS}")
        self._node, self._world_frame, self._found = node, world_frame, found
        self._health = node.health("calibration")
        self._cameras = {name: _CameraTopics(node, name, world_frame) for name in names}
        self._searches, self._is_done = not names, False
        self._started_at = self._grown_at = time.monotonic()
        node.every(LOOK_EVERY_S, self._look)

    def _look(self) -> None:
        if self._is_done:
            return
        try:
            rig = self._rig()
        except InputError as error:
            self._health.fault = str(error)
            if time.monotonic() - self._started_at > LOG_AFTER_S:
                self._health.log("waiting", self._health.fault)
            return
        self._is_done = True
        for camera in self._cameras.values():
            camera.close()
        self._node.get_logger().info(f"the rig has the cameras {', '.join(rig.names)}")
        if self._health.fault:
            self._health.log("left out", self._health.fault)
        self._found(rig)

    def _rig(self) -> Rig:
        if self._searches:
            self._search()
        cameras, faults = [], []
        for camera in self._cameras.values():
            try:
                cameras.append(camera.camera())
            except InputError as error:
                faults.append(str(error))
        settled_s = time.monotonic() - self._grown_at
        may_go_on = self._searches and settled_s > _PATIENCE_S and len(cameras) >= MIN_CAMERAS
        if faults and not may_go_on:
            raise InputError(". ".join(faults))
        if self._searches and settled_s < _SETTLING_S:
            raise InputError(f"found {', '.join(self._cameras)}; waiting for any more cameras")
        rig = Calibration(cameras, source="the calibration on the cameras' topics").rig()
        self._health.fault = f"left out until a restart: {'. '.join(faults)}" if faults else ""
        return rig

    def _search(self) -> None:
        names = sorted({*self._cameras, *cameras_on_graph(self._node)})
        if len(names) > MAX_CAMERAS:
            raise InputError(f"found {len(names)} cameras; set cameras to at most {MAX_CAMERAS}")
        check_distinct(names)
        for name in names:
            if name not in self._cameras:
                self._cameras[name] = _CameraTopics(self._node, name, self._world_frame)
                self._grown_at = time.monotonic()
        if len(names) < MIN_CAMERAS:
            pattern = self._node.resolve_topic_name(f"NAME/{CAMERA_INFO}")
            raise InputError(
                f"waiting for {pattern} of at least {MIN_CAMERAS} cameras, and found "
                f"{', '.join(names) or 'none'}; start their drivers, set cameras and remap them, "
                "or set calibration to a file"
            )
