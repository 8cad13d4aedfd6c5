"""The `visualizer` node: markers and annotated images, drawn only for subscribers."""

import numpy as np
from sensor_msgs.msg import Image
from visualization_msgs.msg import MarkerArray

from headwise.drawing.room_picture import RoomPicture
from headwise.drawing.view import draw_view
from headwise.messages import topics
from headwise.messages.frames import optical_frame
from headwise.messages.markers import MarkerSheet
from headwise.nodes.backlog import Backlog
from headwise.nodes.base import Shared
from headwise.nodes.inputs import LOOK_EVERY_S, ImageSettings, table_input
from headwise.nodes.messages import ROS, header, image_message
from headwise.nodes.pairing import Pairing
from headwise.nodes.room_node import RoomNode
from headwise.nodes.throttle import PICTURE_DEPTH, DrawSettings, Throttle
from headwise.records import FrameSet, Table
from headwise.room.tables import ATTENTION, HEAD_STATE

_STALE_ATTENTION_S = 0.5


class VisualizerNode(RoomNode):
    def __init__(self, name: str, shared: Shared) -> None:
        super().__init__(name, shared)
        self._throttle = Throttle(self.settings(DrawSettings))
        self.settings(ImageSettings)
        self.when_rig_is_known(self._start)

    def _start(self) -> None:
        self._picture: RoomPicture | None = None
        self._markers = self.result_publisher(MarkerArray, topics.MARKERS)
        self._overview = self.create_publisher(Image, topics.OVERVIEW, PICTURE_DEPTH)
        self._views = {
            name: self.create_publisher(
                Image, topics.camera_topic(name, topics.ANNOTATED), PICTURE_DEPTH
            )
            for name in self.rig.names
        }
        self._marking = Backlog(self, self.health("marking"), self._mark)
        self._pairing = Pairing(self, self.health("drawing"), self._draw)
        self._feed = self.cameras()
        self._is_watched = False
        self._attention = Table(0, np.zeros(0, ATTENTION))
        self._sources = (
            self.read_heads(topics.HEAD_STATES, HEAD_STATE, self._on_states),
            table_input(self, topics.ATTENTION, ATTENTION, self._on_attention),
        )
        self.every(LOOK_EVERY_S, self._follow_audience)

    def _follow_audience(self) -> None:
        pictures = (self._overview, *self._views.values())
        self._is_watched = any(publisher.get_subscription_count() for publisher in pictures)
        self._pairing.follow(self._feed, self._is_watched)
        is_drawing = self._is_watched or bool(self._markers.get_subscription_count())
        for source in self._sources:
            source.wanted = is_drawing or self.lossless  # or it would get the kept tables twice

    def _on_states(self, states: Table) -> None:
        if not self._throttle.admits(states.stamp_ns):
            return
        if self._markers.get_subscription_count():
            self._marking.put(states)
        if self._is_watched:
            self._pairing.add_table(states)

    def _on_attention(self, attention: Table) -> None:
        self._attention = attention

    def _attention_at(self, states: Table) -> Table:
        """The latest, which trails the states by a frame, unless its node has fallen silent."""
        is_fresh = abs(states.time - self._attention.time) < _STALE_ATTENTION_S
        return self._attention if is_fresh else Table(states.stamp_ns, self._attention.rows[:0])

    def _mark(self, states: Table) -> None:
        sheet = MarkerSheet(
            ROS, header(states.stamp_ns, self.world_frame), self.rig.level.points_out
        )
        sheet.add_cameras(self.rig)
        sheet.add_people(states.rows)
        sheet.add_attention(states.rows, self._attention_at(states).rows, self.rig)
        self._markers.publish(sheet.message())

    def _draw(self, frame_set: FrameSet, states: Table) -> None:
        for frame in frame_set.frames:
            if self._views[frame.camera].get_subscription_count():
                view = draw_view(frame.image, self.rig[frame.camera], states)
                stamped = header(frame.stamp_ns, optical_frame(frame.camera))
                self._views[frame.camera].publish(image_message(view, stamped))
        if self._overview.get_subscription_count():
            self._picture = self._picture or RoomPicture(self.rig)
            overview = self._picture.draw(frame_set, states, self._attention_at(states))
            stamped = header(states.stamp_ns, self.world_frame)
            self._overview.publish(image_message(overview, stamped))
