"""The lenses that a bag describes on its `camera_info` topics."""

from collections.abc import Iterable
from pathlib import Path

from rosbags.highlevel import AnyReader
from rosbags.typesys import Stores, get_typestore

from headwise.formats.images import camera_from_info
from headwise.geometry.camera import Camera


def read_bag_lenses(path: Path, streams: Iterable[str]) -> dict[str, Camera]:
    """By stream, for those with a calibrated `camera_info` in their namespace."""
    lenses = {}
    with AnyReader([path], default_typestore=get_typestore(Stores.ROS2_HUMBLE)) as bag:
        for stream in streams:
            connections = [
                connection
                for connection in bag.connections
                if connection.msgtype == "sensor_msgs/msg/CameraInfo"
                and connection.topic.strip("/") == f"{stream}/camera_info"
            ]
            if connections and (first := next(bag.messages(connections), None)):
                info = bag.deserialize(first[2], first[0].msgtype)
                if getattr(info, "k", [0])[0]:  # uncalibrated drivers send zeros, and ROS 1 has K
                    lenses[stream] = camera_from_info(info, stream)
    return lenses
