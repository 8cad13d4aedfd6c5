"""A recording played through either graph, recorded and scored. See docs/ros.md."""

from launch.launch_description import LaunchDescription

from headwise.nodes.launching import launch_description
from headwise.nodes.replay_graph import REPLAY


def generate_launch_description() -> LaunchDescription:
    return launch_description(REPLAY, __file__)
