# An example rig: a 6 × 5 m room with a camera in each corner, 2.6 m up.
# The world is in metres, with z up and the floor at z = 0. See docs/calibration.md.
format_version: 1
# up: -y  # only where z is not up; without it, up is then estimated from the people

cameras:
  cam1:  # matches the video cam1.mp4, or the topic cam1/image_raw
    size: [1280, 720]  # width, height
    matrix: [[760.0, 0.0, 639.5], [0.0, 760.0, 359.5], [0.0, 0.0, 1.0]]
    distortion_model: plumb_bob  # or rational_polynomial, or equidistant
    distortion: [-0.08, 0.02, 0.0, 0.0, 0.0]
    camera_to_world:  # or world_to_camera, for what OpenCV's solvePnP returns
      rotation:  # columns: the image's right, the image's down, the viewing direction
        - [0.640184, -0.27546, 0.717137]
        - [-0.768221, -0.22955, 0.597614]
        - [0.0, -0.933503, -0.358569]
      translation: [-3.0, -2.5, 2.6]  # where the camera is
  cam2:
    size: [1280, 720]
    matrix: [[760.0, 0.0, 639.5], [0.0, 760.0, 359.5], [0.0, 0.0, 1.0]]
    distortion_model: plumb_bob
    distortion: [-0.08, 0.02, 0.0, 0.0, 0.0]
    camera_to_world:
      rotation:
        - [0.640184, 0.27546, -0.717137]
        - [0.768221, -0.22955, 0.597614]
        - [0.0, -0.933503, -0.358569]
      translation: [3.0, -2.5, 2.6]
  cam3:
    size: [1280, 720]
    matrix: [[760.0, 0.0, 639.5], [0.0, 760.0, 359.5], [0.0, 0.0, 1.0]]
    distortion_model: plumb_bob
    distortion: [-0.08, 0.02, 0.0, 0.0, 0.0]
    camera_to_world:
      rotation:
        - [-0.640184, 0.27546, -0.717137]
        - [0.768221, 0.22955, -0.597614]
        - [0.0, -0.933503, -0.358569]
      translation: [3.0, 2.5, 2.6]
  cam4:
    size: [1280, 720]
    matrix: [[760.0, 0.0, 639.5], [0.0, 760.0, 359.5], [0.0, 0.0, 1.0]]
    distortion_model: plumb_bob
    distortion: [-0.08, 0.02, 0.0, 0.0, 0.0]
    camera_to_world:
      rotation:
        - [-0.640184, -0.27546, 0.717137]
        - [-0.768221, 0.22955, -0.597614]
        - [0.0, -0.933503, -0.358569]
      translation: [-3.0, 2.5, 2.6]

targets:  # optional: named points that people may look at
  screen: [0.0, 2.5, 1.5]
  door: [-3.0, 0.0, 1.2]
