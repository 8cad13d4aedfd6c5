"""The names of the swarm's topics, all relative."""

# In each drone's namespace.
IMAGE = "image_raw"
CAMERA_INFO = "camera_info"
IMU = "imu"
POSE = "pose"
ALTITUDE = "altitude"
BATTERY = "battery"
FACE_SCORES = "face_scores"
FACE_LABELS = "face_labels"
FACE_STATES = "face_states"
FACE_POSES = "face_poses"

# In the swarm's.
SWARM_STATES = "swarm_states"
OPERATOR_STATE = "operator_state"
OPERATOR_POSE = "operator_pose"
BEST_DRONE = "best_drone"
FUSION_PROGRESS = "fusion_progress"
