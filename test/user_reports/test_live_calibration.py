"""Nodes that take their calibration from topics."""

import numpy as np
import pytest

pytest.importorskip("rclpy")

from geometry_msgs.msg import PoseArray, PoseStamped
from live_tools import lab, room_clip  # noqa: F401
from node_tools import scene
from rclpy.qos import DurabilityPolicy, QoSProfile
from scipy.spatial.transform import Rotation
from sensor_msgs.msg import CameraInfo
from std_msgs.msg import String
from visualization_msgs.msg import Marker, MarkerArray

from headwise.formats.calibration import rig_from_text
from headwise.formats.images import camera_info_fields
from headwise.geometry.camera import pinhole
from headwise.nodes.messages import ROS, header
from headwise.records import FrameSet, positions
from headwise.room.tables import HEAD_STATE

START_NS, PERIOD_NS = 10**12, 10**9 // 30
LATCHED = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)
Y_DOWN = np.array([[1.0, 0, 0], [0, 0, -1], [0, 1, 0]])  # takes the scene's z to -y
SHIFT = np.array([0.0, 2.0, 0.0])  # the origin is above the floor


@pytest.fixture
def running(request):
    return request.getfixturevalue("lab")


def announce(running, camera, folder="", turn=Y_DOWN, frame="map", info=None):
    """A camera's driver and its pose. Returns the publisher of its `camera_info`."""
    create = running.outside.create_publisher
    infos = create(CameraInfo, f"{folder or camera.name}/camera_info", LATCHED)
    infos.publish(info or CameraInfo(**camera_info_fields(camera)))
    pose = ROS.pose(turn @ camera.position + SHIFT, turn @ camera.rotation.T)
    poses = create(PoseStamped, f"{camera.name}/optical_pose", LATCHED)
    poses.publish(PoseStamped(header=header(0, frame), pose=pose))
    return infos


def test_a_blank_camera_info_is_reported_and_never_replaces_a_good_one(running):
    """Autoware 1344."""
    first, second, *_ = room_clip()[0].cameras
    remap = [f"{first.name}/image_raw:=/left/image_rect_color"]
    running.start("head_tracker", cameras=[first.name, second.name], remap=remap, up="-y")
    rectified = CameraInfo(**camera_info_fields(first) | {"d": [-0.3, 0.1, 0.0, 0.0, 0.0]})
    rectified.p[[0, 5]] = 777.0
    left = announce(running, first, "left", info=rectified)
    right = announce(running, second, frame="odom", info=CameraInfo())
    running.says("head_tracker: calibration", f"camera {second.name} is uncalibrated")
    left.publish(CameraInfo())
    running.says(f"head_tracker: {first.name}/camera_info", "keeping the last lens")
    right.publish(
        CameraInfo(**camera_info_fields(second) | {"d": [], "binning_x": 2, "binning_y": 2})
    )
    running.says("head_tracker: calibration", "'odom', not 'map'")
    running.outside.destroy_publisher(right)
    announce(running, second, "elsewhere")

    texts = running.messages(String, "rig")
    rig = rig_from_text(running.until(lambda: texts)[0].data).unlevelled()
    assert (rig[first.name].focal_px, rig[first.name].distortion.any()) == (777, False)
    assert (rig[second.name].width, rig[second.name].distortion.any()) == (640, False)
    assert rig[second.name].position == pytest.approx(Y_DOWN @ second.position + SHIFT)


def test_a_face_keeps_its_lens_through_a_blank_camera_info(running):
    """Autoware 1344."""
    running.start("face_tracker", remap=["image_raw:=/webcam/image"])
    scores, picture = running.tables("face_scores"), np.zeros((90, 160, 3), np.uint8)
    running.connect({"a": "webcam/image"})
    infos, focal_lengths = running.publisher(CameraInfo, "webcam/camera_info"), []
    good = CameraInfo(**camera_info_fields(pinhole("a", 160, 90, 90)) | {"d": []})
    for index, info in enumerate([CameraInfo(), good, CameraInfo()]):
        infos.publish(info)
        running.settle()
        running.send("a", picture, START_NS + index * PERIOD_NS)
        running.until(lambda index=index: len(scores) > index)
        focal_lengths.append(running.nodes["face_tracker"]._tracking[0].focal_px)
        if not index:
            running.says("face_tracker: camera_info", "uncalibrated")
    assert focal_lengths == pytest.approx([80 / np.tan(np.radians(30)), 80, 80])


def test_all_room_nodes_work_in_a_frame_that_is_not_z_up_with_no_file(running, monkeypatch):
    monkeypatch.setattr("headwise.nodes.rig_sources._SETTLING_S", 0.3)
    rig, moments = room_clip()
    nodes = ("attention", "pan_classifier", "visualizer", "head_features", "head_tracker")
    running.start(*nodes, model=scene().model, lossless=True, max_draw_rate=100)
    running.says("attention: rig topic", "head_tracker sends it")
    running.says("head_tracker: calibration", "/NAME/camera_info of at least 2 cameras")
    for camera in rig.cameras:
        announce(running, camera)
    running.connect({name: f"{name}/image_raw" for name in rig.names})
    states = running.tables("head_states", HEAD_STATE)
    poses = running.messages(PoseArray, "head_poses")
    markers = running.messages(MarkerArray, "markers")
    frame_sets = [FrameSet(START_NS + i * PERIOD_NS, moments[i]) for i in range(8)]
    for frame_set in frame_sets:
        running.show(frame_set.frames, frame_set.stamp_ns)
    running.until(lambda: len(states) == len(poses) == len(markers) == len(frame_sets))

    expected = scene().direct(list(scene().open()[0])[:8])[-1].rows
    centres = positions(expected) @ Y_DOWN.T + SHIFT
    assert len(centres)
    assert positions(states[-1].rows) == pytest.approx(centres, abs=0.05)
    spheres = [m.pose.position for m in markers[-1].markers if m.type == Marker.SPHERE]
    assert np.array([[p.x, p.y, p.z] for p in spheres]) == pytest.approx(centres, abs=0.05)
    for pose, pan in zip(poses[-1].poses, expected["pan"], strict=True):
        turn = pose.orientation
        nose = Y_DOWN.T @ Rotation.from_quat([turn.x, turn.y, turn.z, turn.w]).apply([1, 0, 0])
        assert np.cos(np.arctan2(nose[1], nose[0]) - pan) > np.cos(np.radians(15))


def test_up_is_found_from_live_frames_and_an_uncalibrated_camera_is_left_out(
    running, monkeypatch, capfd
):
    monkeypatch.setattr("headwise.nodes.rig_sources._SETTLING_S", 0.3)
    monkeypatch.setattr("headwise.nodes.rig_sources._PATIENCE_S", 2.0)
    rig, moments = room_clip()
    running.start("head_tracker")
    for camera in rig.cameras:
        announce(running, camera, info=CameraInfo() if camera is rig.cameras[-1] else None)
    running.says("head_tracker: calibration", f"restart: camera {rig.names[-1]} is uncalibrated")
    running.connect({name: f"{name}/image_raw" for name in rig.names[:-1]})
    stamps_ns = iter(range(START_NS, 10**15, 10**9))

    def has_rig():
        running.show(moments[0][:-1], next(stamps_ns))
        shown = running.outside.get_clock().now().nanoseconds
        running.until(lambda: running.outside.get_clock().now().nanoseconds > shown + 3 * 10**8)
        return running.outside.count_publishers("rig")

    running.until(has_rig)
    assert "up is -y in the calibration's frame" in capfd.readouterr().err
