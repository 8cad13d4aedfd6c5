# ROS parameters of the swarm's nodes, at their defaults. docs/reference.md lists them all.
/**/face_tracker:
  ros__parameters:
    max_range: 8.0
    search_period: 0.3

/**/swarm_fusion:
  ros__parameters:
    safe_distance: 2.0
    operator_range: 6.0
    camera_ahead: 0.0  # 0.21 if poses are those of an AR.Drone's centre
