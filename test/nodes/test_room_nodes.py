"""The room's nodes as separate processes over DDS."""

import signal
import subprocess
import time
from dataclasses import replace

import cv2
import numpy as np
import pytest

pytest.importorskip("rclpy")

from geometry_msgs.msg import PoseArray
from node_tools import PATIENCE_S, assert_same_states, scene, wait_until
from sensor_msgs.msg import CameraInfo, Image, PointCloud2
from visualization_msgs.msg import Marker, MarkerArray

from headwise.formats.bag_writer import write_bag
from headwise.formats.images import encode_jpeg, header_stamp_ns
from headwise.messages.topics import camera_topic
from headwise.nodes.graph import MODULE_COMMAND, Process
from headwise.nodes.messages import header, image_message, table_message
from headwise.nodes.room_graph import ROOM
from headwise.nodes.runner import running
from headwise.records import FrameSet, Table
from headwise.room.attention import Attention
from headwise.room.tables import ATTENTION, HEAD_STATE


def play(listener, count, topic="head_states", also=(), **options):
    """The states of a graph in lock step, whose processes must all end cleanly.

    The graph stays up until the lists in `also` are full too.
    """
    states = listener.tables(topic, HEAD_STATE)
    _, processes = ROOM.configure(None, {**scene().options, "lock_step": True, **options})
    with running(processes) as graph:
        wait_until(graph.has_ended)
        wait_until(lambda: all(len(received) >= count for received in (states, *also)))
    assert [child.returncode for _, child in graph.children] == [0] * len(processes)
    return states


def changed(frame_sets, change):
    return [
        FrameSet(s.stamp_ns, tuple(replace(frame, image=change(frame.image)) for frame in s.frames))
        for s in frame_sets
    ]


def test_shared_nodes_on_raw_images_agree_with_the_direct_call(listener):
    expected = scene().direct()
    poses = listener.messages(PoseArray, "head_poses")
    looks = listener.tables("attention", ATTENTION)
    assert_same_states(play(listener, len(expected), also=[poses]), expected)
    attention = Attention(scene().open()[1])
    direct = {states.stamp_ns: attention.step(states) for states in expected}
    assert_same_states(looks, [direct[table.stamp_ns] for table in looks])

    assert (header_stamp_ns(poses[-1]), poses[-1].header.frame_id) == (expected[-1].stamp_ns, "map")
    for pose, row in zip(poses[-1].poses, expected[-1].rows, strict=True):
        turn = np.exp(2j * np.arctan2(pose.orientation.z, pose.orientation.w))
        assert (pose.position.x, turn) == pytest.approx(
            (row["x"], np.exp(1j * row["pan"])), abs=1e-3
        )


def test_split_nodes_on_compressed_images_agree_with_the_direct_call(listener, tmp_path):
    sent = changed(scene().open()[0], lambda i: cv2.imdecode(encode_jpeg(i, 80), cv2.IMREAD_COLOR))
    parameters = tmp_path / "parameters.yaml"
    parameters.write_text("/**/player: {ros__parameters: {compressed: true, jpeg_quality: 80}}")
    options = {"split": True, "namespace": "lab", "params_file": parameters, "use_sim_time": True}
    states = play(listener, len(sent), "lab/head_states", **options)
    assert_same_states(states, scene().direct(sent))


def test_lock_step_copes_with_resized_frames_and_a_camera_that_stops(listener, tmp_path):
    recording, rig = scene().open()
    with write_bag(tmp_path / "bag", rig) as bag:
        for index, frame_set in enumerate(changed(recording, lambda i: cv2.resize(i, (960, 540)))):
            bag.write(replace(frame_set, frames=frame_set.frames[index > 3 :]))
    expected = scene().direct(replace(scene(), bag=tmp_path / "bag").open()[0])
    assert_same_states(play(listener, len(expected), recording=tmp_path / "bag"), expected)


def test_the_visualizer_reads_images_only_for_an_audience(listener):
    recording, rig = scene().open()
    frame_set, name = next(iter(recording)), rig.names[0]
    rows = np.zeros(1, HEAD_STATE)
    rows["id"], rows["z"] = 4, 1.6
    cameras = [listener.create_publisher(Image, camera_topic(n), 1) for n in rig.names]
    states = listener.create_publisher(PointCloud2, "head_states", 1)
    stamps_ns = iter(range(10**9, 10**15, 10**8))

    def send():
        stamp_ns = next(stamps_ns)
        for camera, frame in zip(cameras, frame_set.frames, strict=True):
            camera.publish(image_message(frame.image, header(stamp_ns, frame.camera)))
        states.publish(table_message(Table(stamp_ns, rows), "map"))
        time.sleep(0.1)  # the cameras' period

    with running([Process(("visualizer",), {"calibration": str(scene().calibration)})]):
        markers = listener.messages(MarkerArray, "markers")
        wait_until(states.get_subscription_count)
        states.publish(table_message(Table(1, rows[["id", "x"]]), "map"))
        wait_until(lambda: listener.values("visualizer: head_states").get("bad") == "1")
        wait_until(lambda: markers, send)
        assert not any(camera.get_subscription_count() for camera in cameras)

        views = listener.messages(Image, camera_topic(name, "image_annotated"))
        overviews = listener.messages(Image, "overview/image_annotated")
        wait_until(lambda: views and overviews, send)
    (head,) = [marker for marker in markers[0].markers if marker.type == Marker.SPHERE]
    assert head.pose.position.z == pytest.approx(1.6)
    assert {"4", *rig.names} <= {marker.text for marker in markers[0].markers}
    drawn = np.frombuffer(views[0].data, np.uint8) != frame_set.frames[0].image.ravel()
    assert 0 < drawn.mean() < 0.05


def test_a_looping_player_keeps_stamps_and_stops_on_a_signal(listener):
    recording, rig = scene().open()
    stamps_ns = [frame_set.stamp_ns for frame_set in recording]
    parameters = {name: str(path) for name, path in scene().options.items()}
    parameters |= {"loop": True, "wait_for_subscribers": False, "speed": 2}
    with running([Process(("player",), parameters)]) as graph:
        infos = listener.messages(CameraInfo, camera_topic(rig.names[0], "camera_info"))
        wait_until(lambda: len(infos) > len(stamps_ns))
        child = graph.children[0][1]
        child.send_signal(signal.SIGINT)
        assert child.wait(PATIENCE_S) == 0
    assert set(map(header_stamp_ns, infos)) <= set(stamps_ns)
    assert infos[0].k[0] == rig.cameras[0].matrix[0, 0]


@pytest.mark.parametrize(
    ("node", "arguments", "message"),
    [
        ("head_tracker", ["-p", "cameras:=[one]"], "cameras lists 1"),
        (
            "player",
            ["-p", "calibration:=gone.yaml", "-p", "recording:=bag"],
            "cannot open gone.yaml",
        ),
        ("visualizer", ["--params-file", "gone.yaml"], "gone.yaml"),
    ],
)
def test_a_fault_at_start_up_is_one_line(node, arguments, message):
    command = [*MODULE_COMMAND, node, "--ros-args", *arguments]
    run = subprocess.run(command, capture_output=True, text=True, timeout=PATIENCE_S)
    (line,) = [line for line in run.stderr.splitlines() if "[rcl]" not in line]
    assert run.returncode == 1
    assert line.startswith(f"{node}: error: ")
    assert message in line
