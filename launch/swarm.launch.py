"""Each drone's place around an operator's face. See docs/swarm.md."""

from launch.launch_description import LaunchDescription

from headwise.nodes.launching import launch_description
from headwise.nodes.swarm_graph import SWARM


def generate_launch_description() -> LaunchDescription:
    return launch_description(SWARM, __file__)
