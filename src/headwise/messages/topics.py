"""The names of topics, all relative."""

from headwise.formats.camera_names import ros_name

HEADS = "heads"
HEAD_FEATURES = "head_features"
HEAD_STATES = "head_states"
HEAD_POSES = "head_poses"
ATTENTION = "attention"
RIG = "rig"
OPTICAL_POSE = "optical_pose"
MARKERS = "markers"
ANNOTATED = "image_annotated"
OVERVIEW = f"overview/{ANNOTATED}"


def camera_topic(camera_name: str, leaf: str = "image_raw") -> str:
    return f"{ros_name(camera_name)}/{leaf}"
