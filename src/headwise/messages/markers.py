"""People and cameras as RViz markers."""

from collections.abc import Callable
from typing import Any

import numpy as np

from headwise.arrays import Floats
from headwise.drawing import pen
from headwise.drawing.people import Colour, frustum_segments, person_colour
from headwise.geometry.rig import UP, Rig
from headwise.messages.builder import MessageBuilder
from headwise.records import positions
from headwise.room.attention import group_members, sight_lines

CUBE, SPHERE, _LINE_LIST, _TEXT_VIEW_FACING = 1, 2, 5, 9  # visualization_msgs/Marker's constants
_DELETE_ALL = 3
_HEAD_M, _LINE_M, _TEXT_M, _LABEL_LIFT_M, _CAMERA_DEPTH_M = 0.22, 0.01, 0.15, 0.25, 0.3
_WAIST_M = 0.6
_CAMERA_COLOUR = (170, 170, 170)
_LIFETIME_S = 1  # so that a stalled graph leaves nobody standing


class MarkerSheet:
    """The markers of one moment, which replace all earlier ones.

    They are given in a z-up frame. `place` takes its points to the frame of the header.
    """

    def __init__(
        self, build: MessageBuilder, stamped: Any, place: Callable[[Floats], Floats] = np.asarray
    ) -> None:
        self._build, self._header, self._place = build, stamped, place
        self._unturned = build.quaternion(np.eye(3))
        self._lifetime = build.new("builtin_interfaces/Duration", sec=_LIFETIME_S)
        origin = build.pose(np.zeros(3), np.eye(3))
        self.markers = [
            build.new("visualization_msgs/Marker", header=stamped, action=_DELETE_ALL, pose=origin)
        ]

    def message(self) -> Any:
        return self._build.new("visualization_msgs/MarkerArray", markers=self.markers)

    def add_people(self, states: np.ndarray) -> None:
        """From `HEAD_STATE` rows."""
        for row, centre in zip(states, positions(states), strict=True):
            colour = person_colour(row["id"])
            self._add("heads", SPHERE, colour, _HEAD_M, centre)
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
        points = [self._build.point(point) for point in self._place(segments.reshape(-1, 3))]
        self._add(group, _LINE_LIST, colour, _LINE_M, None, points=points)

    def _add_label(self, group: str, colour: Colour, below: Floats, text: str) -> None:
        self._add(group, _TEXT_VIEW_FACING, colour, _TEXT_M, below + _LABEL_LIFT_M * UP, text=text)

    def _add(
        self,
        group: str,
        shape: int,
        colour: Colour,
        size_m: float,
        where: Floats | None,
        **content: Any,
    ) -> None:
        build = self._build
        blue, green, red = (channel / 255 for channel in colour)
        position = build.point(np.zeros(3) if where is None else self._place(where))
        marker = build.new(
            "visualization_msgs/Marker",
            header=self._header,
            ns=group,
            id=len(self.markers),
            type=shape,
            pose=build.new("geometry_msgs/Pose", position=position, orientation=self._unturned),
            scale=build.vector(np.full(3, size_m)),
            color=build.new("std_msgs/ColorRGBA", r=red, g=green, b=blue, a=1.0),
            lifetime=self._lifetime,
            **content,
        )
        self.markers.append(marker)
