"""The layout of every topic, free of ROS, for nodes and for bags of results alike."""
