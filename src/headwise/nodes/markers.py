from functools import partial

from headwise.messages import markers
from headwise.nodes.messages import ROS

MarkerSheet = partial(markers.MarkerSheet, ROS)
