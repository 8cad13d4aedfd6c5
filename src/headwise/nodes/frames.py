"""The `frames` node: faces out to tf, and poses in from it. It alone imports `tf2_ros`."""

from functools import cached_property
from typing import Any

import tf2_ros
from rclpy.time import Time

from headwise.errors import InputError
from headwise.nodes.frames_base import FramesBase


class FramesNode(FramesBase):
    def open_tf(self) -> None:
        self._moving = tf2_ros.TransformBroadcaster(self)
        self._still = tf2_ros.StaticTransformBroadcaster(self)

    def broadcast(self, transforms: list[Any], static: bool = False) -> None:
        (self._still if static else self._moving).sendTransform(transforms)

    def look_up(self, parent: str, child: str) -> Any:
        try:
            return self._listener.buffer.lookup_transform(parent, child, Time())
        except tf2_ros.TransformException as error:
            raise InputError(" ".join(str(error).split())) from error

    @cached_property
    def _listener(self) -> Any:
        """Made on demand, since it reads every transform on the network."""
        return tf2_ros.TransformListener(tf2_ros.Buffer(node=self), self)
