# A lab with USB and network cameras, and no ROS driver for them:
#   headwise up room lab.yaml
#   ros2 launch headwise room.launch.py config:=lab.yaml
# Copy this file, and replace the sources. It may hold passwords, so keep it out of version control.
calibration: rig.yaml  # relative to this file; docs/calibration.md tells how to make one

# Each name is that of a camera in the calibration.
streams:
  # USB, on Linux. The paths under /dev/v4l/by-path stay the same after a reboot; /dev/video0 may not.
  cam1: {source: /dev/video0, size: 1280x720, rate: 30}
  cam2: {source: /dev/video2, size: 1280x720, rate: 30}  # add `encoding: yuyv422` if it lacks MJPEG

  # RTSP, or MJPEG over HTTP. Set size and rate in the camera itself, and turn B-frames off.
  # cam3: rtsp://USER:PASSWORD@ADDRESS:554/PATH
  # cam4: http://ADDRESS:8080/PATH

# up: -y  # where the calibration's z axis is not up; otherwise it is estimated from the people
