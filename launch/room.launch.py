"""Head positions and directions from a room's calibrated cameras. See docs/ros.md."""

from launch.launch_description import LaunchDescription

from headwise.nodes.launching import launch_description
from headwise.nodes.room_graph import ROOM


def generate_launch_description() -> LaunchDescription:
    return launch_description(ROOM, __file__)
