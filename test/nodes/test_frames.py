"""The `frames` node on the real tf2_ros, wherever that is installed."""

import numpy as np
import pytest

pytest.importorskip("tf2_ros")

import tf2_ros
from geometry_msgs.msg import PoseArray, PoseStamped
from live_tools import room_clip
from node_tools import scene
from rclpy.time import Time
from sensor_msgs.msg import CameraInfo, PointCloud2

from headwise.face.tables import FACE_STATE
from headwise.formats.images import camera_info_fields
from headwise.geometry.angles import orientation
from headwise.messages import frames, room
from headwise.nodes.messages import ROS
from headwise.records import Table
from headwise.room.tables import HEAD_STATE


def looked_up(lab, buffer, parent, child, meanwhile):
    def is_known():
        meanwhile()
        return buffer.can_transform(parent, child, Time())

    lab.until(is_known)
    found = buffer.lookup_transform(parent, child, Time()).transform
    return [getattr(found.translation, a) for a in "xyz"], [
        getattr(found.rotation, a) for a in "xyzw"
    ]


def test_a_head_becomes_a_face_and_a_gaze(lab):
    lab.start("frames", calibration=scene().calibration, publish_cameras=True)
    buffer = tf2_ros.TransformListener(tf2_ros.Buffer(), lab.outside).buffer
    tables = lab.publisher(PointCloud2, "head_states")
    poses = lab.publisher(PoseArray, "head_poses")
    heads = Table(10**9, np.zeros(1, HEAD_STATE))
    heads.rows[["id", "x", "y", "z", "pan"]] = 7, 1, 2, 1.5, np.pi / 2
    tables.publish(ROS.table(heads, "map"))
    poses.publish(room.head_poses(ROS, heads, "map"))

    origin, turn = looked_up(lab, buffer, "map", "gaze_head_7", lambda: None)
    assert origin == pytest.approx([1, 2.09, 1.5], abs=1e-6)
    # Looking along +y, the optical x is the world's x: a quarter turn about it, downwards.
    assert abs(np.dot(turn, [-(0.5**0.5), 0, 0, 0.5**0.5])) == pytest.approx(1)
    camera = room_clip()[0].cameras[0]
    origin, _ = looked_up(lab, buffer, "map", frames.optical_frame(camera.name), lambda: None)
    assert origin == pytest.approx(camera.position)


def test_cameras_in_tf_calibrate_the_tracker(lab):
    rig, _ = room_clip()
    lab.start("head_tracker", "frames", camera_poses=True, cameras=rig.names, up="z")
    broadcaster = tf2_ros.StaticTransformBroadcaster(lab.outside)
    broadcaster.sendTransform(frames.camera_transforms(ROS, rig.cameras, 0))
    infos = {
        c: lab.outside.create_publisher(CameraInfo, f"{c.name}/camera_info", 1) for c in rig.cameras
    }

    def has_rig():
        for camera, publisher in infos.items():
            stamped = ROS.header(1, frames.optical_frame(camera.name))
            publisher.publish(CameraInfo(header=stamped, **camera_info_fields(camera)))
        for _ in range(20):
            lab.spin()
        return getattr(lab.nodes["head_tracker"], "rig", None)

    for found, camera in zip(lab.until(has_rig).cameras, rig.cameras, strict=True):
        np.testing.assert_allclose(found.position, camera.position, atol=1e-9)
        np.testing.assert_allclose(found.rotation, camera.rotation, atol=1e-9)


def test_a_pose_from_motion_capture_reaches_the_fusion_and_comes_back_as_a_face(lab):
    """A drone at (1, 2, 1.5) looks along +y at a face 2 m away, which looks back."""
    lab.start("swarm_fusion", "frames", drones=["alpha"], pose_frames=["alpha=marker"], max_age=10)
    buffer = tf2_ros.TransformListener(tf2_ros.Buffer(), lab.outside).buffer
    lab.says("frames: alpha/pose", "tf does not lead from map to marker")
    faces = lab.publisher(PointCloud2, "alpha/face_states")
    poses = lab.messages(PoseStamped, "alpha/pose")
    capture, stamps_ns = (
        tf2_ros.TransformBroadcaster(lab.outside),
        iter(range(10**9, 10**12, 10**7)),
    )
    rows = np.zeros(1, FACE_STATE)
    rows[["id", "z", "distance", "confidence", "age"]] = 1, 2, 2, 1, 1
    rows[["yaw_spread", "tilt_spread", "distance_spread"]] = 0.05

    def send():
        stamp_ns = next(stamps_ns)
        pose = np.array([1, 2, 1.5]), orientation(np.pi / 2)
        capture.sendTransform(ROS.transform(ROS.header(stamp_ns, "map"), "marker", *pose))
        faces.publish(ROS.table(Table(stamp_ns, rows), "eye"))
        for _ in range(10):
            lab.spin()

    origin, turn = looked_up(lab, buffer, "map", "face_operator", send)
    assert origin == pytest.approx([1, 3.91, 1.5], abs=1e-3)
    assert abs(np.dot(turn, [0, 0, -(0.5**0.5), 0.5**0.5])) == pytest.approx(1, abs=1e-4)
    assert looked_up(lab, buffer, "operator", "marker", send)[0] == pytest.approx(
        [2, 0, 0], abs=1e-3
    )
    assert (poses[0].header.frame_id, poses[0].pose.position.y) == ("map", 2)
