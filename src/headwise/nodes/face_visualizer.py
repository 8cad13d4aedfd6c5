"""The `face_visualizer` node: one camera's markers and annotated images, only for subscribers."""

from sensor_msgs.msg import Image, PointCloud2
from visualization_msgs.msg import MarkerArray

from headwise.drawing.faces import annotate_faces
from headwise.face.swarm_views import check_faces
from headwise.face.tables import FACE_STATE
from headwise.messages import swarm_topics, topics
from headwise.messages.swarm_markers import SwarmSheet
from headwise.nodes.base import Shared
from headwise.nodes.camera_node import CameraNode
from headwise.nodes.inputs import LOOK_EVERY_S, Input, Route
from headwise.nodes.lens_input import LensInput
from headwise.nodes.messages import ROS, header, image_message, table_from_message
from headwise.nodes.pairing import Pairing
from headwise.nodes.throttle import PICTURE_DEPTH, DrawSettings, Throttle
from headwise.records import FrameSet, Table


class FaceVisualizerNode(CameraNode):
    def __init__(self, name: str, shared: Shared) -> None:
        super().__init__(name, shared)
        self._throttle = Throttle(self.settings(DrawSettings))
        self._lenses = LensInput(self)
        self._markers = self.result_publisher(MarkerArray, topics.MARKERS)
        self._pictures = self.create_publisher(Image, topics.ANNOTATED, PICTURE_DEPTH)
        self._pairing = Pairing(self, self.health("drawing"), self._draw)
        route = Route(swarm_topics.FACE_STATES, PointCloud2)
        self._states = Input(self, route.topic, [route], self._on_states)
        self._is_watched = False
        self.every(LOOK_EVERY_S, self._follow_audience)

    def _follow_audience(self) -> None:
        self._is_watched = bool(self._pictures.get_subscription_count())
        self._states.wanted = self._is_watched or bool(self._markers.get_subscription_count())
        self._pairing.follow(self.feed, self._is_watched)

    def _on_states(self, message: PointCloud2) -> None:
        states = table_from_message(message, FACE_STATE)
        check_faces(self.camera_name, states)
        if not self._throttle.admits(states.stamp_ns):
            return
        if self._markers.get_subscription_count():
            sheet = SwarmSheet(ROS, message.header)
            sheet.add_faces(states.rows)
            self._markers.publish(sheet.message())
        if self._is_watched:
            self._pairing.add_table(states)

    def _draw(self, frame_set: FrameSet, states: Table) -> None:
        for frame in frame_set.frames:
            if lens := self._lenses.lens_for(frame):
                view = frame.image.copy()
                annotate_faces(view, lens.for_stream(view.shape[1], view.shape[0]), states)
                self._pictures.publish(image_message(view, header(frame.stamp_ns, self.frame_id)))
