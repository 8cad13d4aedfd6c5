"""ROS 2 nodes: each converts messages, calls its stage and publishes."""
