# For `headwise up room room.yaml` and `ros2 launch headwise room.launch.py config:=room.yaml`.
# Paths are relative to this file. docs/reference.md lists every option.
calibration: rig.yaml
params_file: room_params.yaml

# model: room.npz      # from `headwise train room`; otherwise one is trained for the rig, once
# recording: party     # a bag or a folder of videos, to play in place of cameras
# lock_step: true      # play it as fast as results come, and drop nothing
# out: results         # write heads.csv and the rest there when the graph ends
# namespace: lab
# split: true          # a process for every node

# Camera NAME is read from NAME/image_raw or NAME/image_raw/compressed, unless it is remapped.
# remap:
#   cam1/image_raw: /ceiling/left/image_color
