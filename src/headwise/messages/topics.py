"""The names of topics, all relative. Their docstrings go into docs/reference.md."""

from headwise.geometry.camera_names import ros_name

RIG = "rig"
"""The cameras in use and which way is up, as a rig file's text; latched"""
HEADS = "heads"
"""Table: each head's id, position and velocity, and what each camera sees of it"""
HEAD_FEATURES = "head_features"
"""Table: the columns of `heads`, with each view's crop and cells; made only for subscribers"""
HEAD_STATES = "head_states"
"""Table: each head's id, position, pan and tilt"""
HEAD_POSES = "head_poses"
"""The same heads, in the same order"""
ATTENTION = "attention"
"""Table: whom or what each head looks at, and its conversation"""
MARKERS = "markers"
"""The results, for RViz; drawn only for subscribers"""
ANNOTATED = "image_annotated"
"""The results, on the pictures; drawn only for subscribers"""
OPTICAL_POSE = "optical_pose"
"""Where a room's camera is: z forward, x right, y down"""
OVERVIEW = f"overview/{ANNOTATED}"


def camera_topic(camera_name: str, leaf: str = "image_raw") -> str:
    return f"{ros_name(camera_name)}/{leaf}"
