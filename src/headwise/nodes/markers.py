"""People and cameras as RViz markers."""

import numpy as np
from builtin_interfaces.msg import Duration
from geometry_msgs.msg import Pose, Vector3
from std_msgs.msg import ColorRGBA, Header
from visualization_msgs.msg import Marker

from headwise.arrays import Floats
from headwise.drawing import pen
from headwise.drawing.people import Colour, frustum_segments, person_colour
from headwise.geometry.rig import UP, Rig
from headwise.nodes.messages import point_message
from headwise.records import positions
from headwise.room.attention import group_members, sight_lines

_HEAD_M, _LINE_M, _TEXT_M, _LABEL_LIFT_M, _CAMERA_DEPTH_M = 0.22, 0.01, 0.15, 0.25, 0.3
_WAIST_M = 0.6
_CAMERA_COLOUR = (170, 170, 170)
_LIFETIME = Duration(sec=1)  # so that a stalled graph leaves nobody standing


class MarkerSheet:
    """The markers of one moment, which replace all earlier ones."""

    def __init__(self, stamped: Header) -> None:
        self._header = stamped
        self.markers = [Marker(header=stamped, action=Marker.DELETEALL)]

    def add_people(self, states: np.ndarray) -> None:
        """From `HEAD_STATE` rows."""
        for row, centre in zip(states, positions(states), strict=True):
            colour = person_colour(row["id"])
            self._add("heads", Marker.SPHERE, colour, _HEAD_M, centre)
            self._add_lines("frustums", colour, frustum_segments(row))
            self._add_label("ids", colour, centre, str(row["id"]))

    def add_attention(self, states: np.ndarray, attention: np.ndarray, rig: Rig) -> None:
        """Lines of sight, white where mutual; conversations at waist height; named targets."""
        for row, line in sight_lines(states, attention, rig):
            self._add_lines("looks", pen.LIGHT if row["mutual"] else person_colour(row["id"]), line)
        for members in group_members(attention):
            spots = positions(states[np.isin(states["id"], members)]) - _WAIST_M * UP
            if len(spots):
                spokes = np.stack(np.broadcast_arrays(spots, spots.mean(axis=0)), axis=1)
                self._add_lines("groups", pen.LIGHT, spokes)
        for name, point in rig.targets.items():
            self._add_label("targets", _CAMERA_COLOUR, np.array(point), name)

    def add_cameras(self, rig: Rig) -> None:
        for camera in rig.cameras:
            pixels = np.array([[0, 0], [1, 0], [1, 1], [0, 1]]) * (camera.width, camera.height)
            corners = camera.position + _CAMERA_DEPTH_M * camera.rays(pixels)
            edges = [(camera.position, corner) for corner in corners]
            edges += zip(corners, np.roll(corners, 1, axis=0), strict=True)
            self._add_lines("cameras", _CAMERA_COLOUR, np.array(edges))
            self._add_label("cameras", _CAMERA_COLOUR, camera.position, camera.name)

    def _add_lines(self, group: str, colour: Colour, segments: Floats) -> None:
        marker = self._add(group, Marker.LINE_LIST, colour, _LINE_M, np.zeros(3))
        marker.points = [point_message(point) for point in segments.reshape(-1, 3)]

    def _add_label(self, group: str, colour: Colour, below: Floats, text: str) -> None:
        where = below + _LABEL_LIFT_M * UP
        self._add(group, Marker.TEXT_VIEW_FACING, colour, _TEXT_M, where).text = text

    def _add(self, group: str, shape: int, colour: Colour, size_m: float, where: Floats) -> Marker:
        blue, green, red = (channel / 255 for channel in colour)
        marker = Marker(
            header=self._header,
            ns=group,
            id=len(self.markers),
            type=shape,
            pose=Pose(position=point_message(where)),
            scale=Vector3(x=size_m, y=size_m, z=size_m),
            color=ColorRGBA(r=red, g=green, b=blue, a=1.0),
            lifetime=_LIFETIME,
        )
        self.markers.append(marker)
        return marker
