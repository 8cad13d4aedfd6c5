"""What room, face and swarm share: bags in and out, repeatable files, and interruption."""

import csv
import json
import signal
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
from bag_tools import ROS2, footage, image, write_ros2
from node_tools import scene
from rosbags.highlevel import AnyReader
from scipy.spatial.transform import Rotation
from swarm_tools import swarm_folder

from headwise.__main__ import main as executable
from headwise.cli.main import main
from headwise.formats.calibration import read_rig, write_rig
from headwise.formats.run_file import read_run
from headwise.formats.tables import read_heads
from headwise.geometry.rig import Rig
from headwise.records import positions


def run(*arguments):
    with pytest.raises(SystemExit) as ending:
        main(list(map(str, arguments)))
    return ending.value.code


def files(folder):
    return {p.relative_to(folder): p.read_bytes() for p in folder.rglob("*") if p.is_file()}


def messages(bag):
    """By topic, decoded with the definitions in the bag itself, as Foxglove does."""
    found = {}
    with AnyReader([bag]) as reader:
        for connection, _, data in reader.messages():
            message = reader.deserialize(data, connection.msgtype)
            found.setdefault(connection.topic, []).append(message)
    return found


def xyz(vector):
    return np.array([vector.x, vector.y, vector.z])


def nose(turn):
    return Rotation.from_quat([turn.x, turn.y, turn.z, turn.w]).apply([1, 0, 0])


@pytest.fixture(scope="module")
def room(tmp_path_factory):
    """The first 0.3 s of a bag, with no calibration file."""
    out = tmp_path_factory.mktemp("room")
    options = ("room", scene().bag, "--model", scene().model, "--end", 0.29, "--bag")
    assert run(*options, "--out", out) == 0
    return out, options


def test_two_runs_give_the_same_bytes_and_times_stay_apart(room, tmp_path):
    first, options = room
    assert run(*options, "--out", tmp_path, "--timing") == 0
    with (tmp_path / "timing.csv").open() as stream:
        assert [float(row["processing_ms"]) > 0 for row in csv.DictReader(stream)] == [True] * 9
    (tmp_path / "timing.csv").rename(tmp_path.with_suffix(".csv"))
    assert files(tmp_path) == files(first)
    made = read_run(first, "room")
    assert (made.kind, made.steps, made.up) == ("room", 9, [0, 0, 1])
    assert made.frames == dict.fromkeys(made.cameras, 9)
    expected = read_rig(scene().calibration).positions
    np.testing.assert_allclose(read_rig(first / "heads_rig.yaml").positions, expected, atol=1e-9)


def test_a_rooms_result_bag_agrees_with_its_table(room):
    found, heads = messages(room[0] / "result_bag"), read_heads(room[0] / "heads.csv")[-1].rows
    topics = {"/head_states", "/head_poses", "/attention", "/markers", "/tf", "/tf_static"}
    assert set(found) == topics
    poses = found["/head_poses"][-1].poses
    np.testing.assert_allclose([xyz(pose.position) for pose in poses], positions(heads), atol=1e-4)
    x, y, _ = np.transpose([nose(pose.orientation) for pose in poses])
    np.testing.assert_allclose(np.exp(1j * np.arctan2(y, x)), np.exp(1j * heads["pan"]), atol=1e-3)
    links = {(t.header.frame_id, t.child_frame_id) for t in found["/tf"][-1].transforms}
    face, gaze = (f"{kind}_head_{heads['id'][0]}" for kind in ("face", "gaze"))
    assert {("map", face), (face, gaze)} <= links
    assert sum(marker.ns == "heads" for marker in found["/markers"][-1].markers) == len(heads)


def test_real_ros_deserialises_a_result_bag(room):
    serialization = pytest.importorskip("rclpy.serialization")
    from sensor_msgs.msg import PointCloud2
    from visualization_msgs.msg import MarkerArray

    with AnyReader([room[0] / "result_bag"]) as reader:
        last = {connection.topic: data for connection, _, data in reader.messages()}
    cloud = serialization.deserialize_message(last["/head_states"], PointCloud2)
    markers = serialization.deserialize_message(last["/markers"], MarkerArray).markers
    assert sum(marker.ns == "ids" for marker in markers) == cloud.width > 0


def test_positions_stay_in_a_frame_whose_y_points_down(room, tmp_path, capsys):
    turn = np.array([[1, 0, 0], [0, 0, -1], [0, 1, 0]])  # to the frame of the calibration
    cameras = read_rig(scene().calibration).cameras
    turned = Rig(tuple(replace(camera, rotation=camera.rotation @ turn.T) for camera in cameras))
    write_rig(calibration := tmp_path / "heads_rig.yaml", turned)
    given = calibration.read_bytes()
    options = (*room[1], "--calibration", calibration, "--out", tmp_path)
    assert run(*options, "--up", "-x") == 1  # which is not how the model was trained
    assert "up is -x" in capsys.readouterr().err
    assert run(*options) == 0
    assert "up is -y" in capsys.readouterr().err
    assert calibration.read_bytes() == given
    made = read_run(tmp_path, "room")
    assert (made.up, made.pan_zero) == ([0, -1, 0], [1, 0, 0])
    ours, level = (read_heads(folder / "heads.csv")[-1].rows for folder in (tmp_path, room[0]))
    np.testing.assert_allclose(positions(ours), positions(level) @ turn.T, atol=0.05)
    markers = messages(tmp_path / "result_bag")["/markers"][-1].markers
    spheres = [xyz(marker.pose.position) for marker in markers if marker.ns == "heads"]
    np.testing.assert_allclose(spheres, positions(ours), atol=1e-3)


def test_raw_images_which_are_read_only_are_tracked_alike(room, tmp_path):
    frames = (frame for frame_set in scene().open()[0] for frame in frame_set.frames)
    raw = [
        (f"/{frame.camera}/image_raw", frame.stamp_ns, image(ROS2, frame.stamp_ns, frame.image))
        for frame, _ in zip(frames, range(16), strict=False)
    ]
    options = ("--calibration", room[0] / "heads_rig.yaml", "--model", scene().model)
    assert run("room", write_ros2(tmp_path / "raw", raw), *options, "--out", tmp_path) == 0
    table = (tmp_path / "heads.csv").read_text()
    assert table.count("\n") > 1
    assert (room[0] / "heads.csv").read_text().startswith(table)


def test_a_swarms_result_bag_has_the_nodes_topics(tmp_path):
    assert run("swarm", swarm_folder() / "bag", "--out", tmp_path, "--bag", "--end", 0.45) == 0
    found, made = messages(tmp_path / "result_bag"), read_run(tmp_path, "swarm")
    leaves = ("face_states", "face_poses", "markers")
    assert {f"/{drone}/{leaf}" for drone in made.cameras for leaf in leaves} < set(found)
    assert {"/operator_pose", "/operator_state", "/best_drone", "/markers", "/tf"} < set(found)
    assert len(found["/swarm_states"]) == made.steps
    assert found["/best_drone"][-1].data in made.cameras


def test_overwriting_removes_an_earlier_runs_extras(tmp_path):
    options = ("face", write_ros2(tmp_path / "in", footage(ROS2, range(2))), "--out", tmp_path)
    assert run(*options, "--bag", "--timing") == 0
    (tmp_path / "metrics.json").touch()
    (tmp_path / "report.html").touch()
    assert run(*options, "--overwrite") == 0
    left = {path.name for path in tmp_path.iterdir()}
    assert left == {"in", "faces.csv", "faces_rig.yaml", "faces_run.json"}


def test_a_room_its_faces_and_the_users_files_share_a_folder(room, tmp_path, capsys):
    own = dict.fromkeys(("rig.yaml", "run.json", "report.html"), "the user's own")
    for name, text in own.items():
        (tmp_path / name).write_text(text)
    faces = ("face", scene().bag, "--end", 0.05, "--out", tmp_path)
    assert run(*room[1], "--out", tmp_path) == 0
    assert run(*faces) == 0
    assert run(*faces, "--overwrite") == 0
    assert {name: (tmp_path / name).read_text() for name in own} == own
    assert files(room[0]).items() <= files(tmp_path).items()
    for given, kind in ((tmp_path, "room"), (tmp_path / "faces.csv", "face")):
        assert run("evaluate", given, "--out", tmp_path / kind) == 0
        assert json.loads((tmp_path / kind / "metrics.json").read_text())["kind"] == kind
    assert capsys.readouterr().err.count("faces.csv to evaluate that instead") == 1


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (("--start", 3, "--end", 2), "--start before --end"),
        (("--start", "nan"), "--start before --end"),
        (("--start", 1.7e9), "lasts 0.04 s; count from its beginning"),
        (("--start", 0.01, "--end", 0.02), "no readable frame in that range"),
        (("--topic", "/cam1/image_raw"), "write NAME=TOPIC"),
    ],
)
def test_a_bad_selection_is_explained(tmp_path, capsys, options, cause):
    bag = write_ros2(tmp_path / "in", footage(ROS2, range(2)))
    assert run("face", bag, "--out", tmp_path / "out", *options) == 1
    assert cause in capsys.readouterr().err
    assert not (tmp_path / "out").exists()


def test_ctrl_c_while_starting_ends_without_a_traceback(monkeypatch):
    monkeypatch.setattr("headwise.cli.main.main", lambda: signal.default_int_handler(2, None))
    with pytest.raises(SystemExit, match="130"):
        executable()


HALTING = """
import time
from headwise.cli.main import main
from headwise.formats.face_results import FaceResults

write = FaceResults.write_faces
FaceResults.write_faces = lambda *given: (write(*given), print(flush=True), time.sleep(600))
main()
"""


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_amid_a_run_leaves_no_file_anywhere(tmp_path, monkeypatch, number):
    bag = write_ros2(tmp_path / "in", footage(ROS2, range(20)), compression="file")
    (scratch := tmp_path / "scratch").mkdir()
    monkeypatch.setenv("TMPDIR", str(scratch))
    command = [sys.executable, "-c", HALTING, "face", bag, "--out", tmp_path / "out", "--bag"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen([*command, "--video", "--timing"], text=True, **pipes) as process:
        process.stdout.readline()
        assert list(scratch.iterdir())
        process.send_signal(number)
        assert "Traceback" not in process.communicate()[1]
    assert process.returncode == 128 + number
    assert not (tmp_path / "out").exists()
    assert not list(scratch.iterdir())
