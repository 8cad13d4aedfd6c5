# For `headwise up swarm swarm.yaml` and `ros2 launch headwise swarm.launch.py config:=swarm.yaml`.
# Nothing starts until the addresses are filled in. Paths are relative to this file.
# docs/swarm.md lists a drone's keys, and docs/reference.md the other options.
params_file: swarm_params.yaml
# calibration: lenses.yaml   # a lens for each drone's name; otherwise a typical AR.Drone's
# namespace: swarm

drones:
  alpha:
    address: EDIT_ME
    # video_only: true               # send nothing, while another program flies it
    # pose_topic: /mocap/alpha/pose  # otherwise alpha/pose, if anything publishes it
    # pose_frame: alpha_marker       # or its frame in tf
    # save_to: alpha.npz             # keep what it learns from alpha/face_labels
  bravo:
    address: EDIT_ME

  # Any other camera, through its own ROS driver:
  # charlie:
  #   image_topic: /usb_cam/image_raw
  #   imu_topic: /usb_cam/imu
