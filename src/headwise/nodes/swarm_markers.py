from functools import partial

from headwise.messages import swarm_markers
from headwise.nodes.messages import ROS

SwarmSheet = partial(swarm_markers.SwarmSheet, ROS)
