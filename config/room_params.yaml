# ROS parameters of the room's nodes, at their defaults. docs/reference.md lists them all.
/**:
  ros__parameters:
    world_frame: map
    image_transport: auto    # or raw, or compressed
    image_reliability: auto  # best_effort for cameras on Wi-Fi

/**/visualizer:
  ros__parameters:
    max_draw_rate: 12.0

/**/player:
  ros__parameters:
    speed: 1.0
    loop: false
