"""The swarm's nodes as separate processes over DDS, with emulated drones on loopback."""

import itertools
import time
from contextlib import ExitStack

import numpy as np
import pytest

pytest.importorskip("rclpy")

from geometry_msgs.msg import PoseArray, PoseWithCovarianceStamped
from node_tools import assert_same_states, wait_until
from scipy.spatial.transform import Rotation
from sensor_msgs.msg import BatteryState, CameraInfo, Image, Imu, PointCloud2, Range
from std_msgs.msg import String
from std_srvs.srv import Trigger
from swarm_tools import clips, swarm, swarm_folder
from visualization_msgs.msg import MarkerArray

from headwise.ardrone.emulator.drone import Emulator
from headwise.ardrone.emulator.process import EmulatorProcess
from headwise.face.model import FaceModel
from headwise.face.pipeline import FacePipeline
from headwise.face.swarm import SwarmFusion
from headwise.face.swarm_pipeline import fuse_recording
from headwise.face.tables import FACE_LABEL, FACE_SCORE, FACE_STATE, face_directions
from headwise.formats.fixes import read_fixes
from headwise.formats.images import camera_info_fields, header_stamp_ns
from headwise.formats.recording import open_recording
from headwise.nodes.graph import Process
from headwise.nodes.messages import header, image_message, table_message
from headwise.nodes.runner import running
from headwise.nodes.swarm_flight import swarm_running
from headwise.nodes.swarm_watch import SwarmWatch
from headwise.records import Table


def frames_of(*names):
    recording = open_recording(swarm_folder() / "bag", swarm().lenses)
    return [frame for frame in recording.frames() if frame.camera in names]


def turn_of(quaternion):
    return Rotation.from_quat([quaternion.x, quaternion.y, quaternion.z, quaternion.w])


def count(listener, status, key="handled"):
    return int(listener.values(status).get(key, 0))


def test_nodes_in_separate_processes_agree_with_direct_calls(listener):
    lenses = {lens.name: lens for lens in swarm().lenses[1:]}
    frames, pipelines = frames_of(*lenses), {n: FacePipeline(c) for n, c in lenses.items()}
    fixes = list(read_fixes(swarm_folder() / "bag", list(lenses.values())))
    faces = [(frame.camera, pipelines[frame.camera].step(frame)) for frame in frames]
    expected = list(fuse_recording(SwarmFusion(), lenses, faces, fixes))

    # One lens comes from camera_info, the other from a file; one drone's nodes are split.
    lossless, calibration = {"lossless": True}, {"calibration": str(swarm_folder() / "lenses.yaml")}
    processes = [
        Process(("face_tracker",), lossless, namespace="drone2"),
        Process(("face_pose",), lossless, namespace="drone2"),
        Process(("face_tracker", "face_pose"), lossless | calibration, namespace="drone3"),
        Process(("swarm_fusion",), lossless | {"drones": list(lenses)}),
    ]
    watch, bests = SwarmWatch(listener, lenses), listener.messages(String, "best_drone")
    heads = listener.messages(PoseWithCovarianceStamped, "operator_pose")
    poses = listener.messages(PoseArray, "drone2/face_poses")
    cameras = {name: listener.create_publisher(Image, f"{name}/image_raw", 8) for name in lenses}
    infos = listener.create_publisher(CameraInfo, "drone2/camera_info", 1)
    info = CameraInfo(**camera_info_fields(lenses["drone2"]))
    poses_of = {
        name: [f for f in fixes if f.drone == name and f.position is not None] for name in lenses
    }
    with running(processes):
        wait_until(
            lambda: infos.publish(info) or count(listener, "drone2/face_tracker: camera_info")
        )
        for name, own in poses_of.items():
            status = f"swarm_fusion: {name}/pose"
            wait_until(lambda: watch.publish(own[0]) or count(listener, status))  # noqa: B023
        for fix in fixes:
            watch.publish(fix)
        wait_until(lambda: all(camera.get_subscription_count() for camera in cameras.values()))
        wait_until(
            lambda: all(map(listener.count_subscribers, ["operator_pose", "drone2/face_poses"]))
        )
        for frame in frames:
            sent = len(watch.faces[frame.camera])
            cameras[frame.camera].publish(image_message(frame.image, header(frame.stamp_ns, "eye")))
            wait_until(lambda: len(watch.faces[frame.camera]) > sent)  # noqa: B023
            if frame.camera == "drone3":
                wait_until(lambda: len(watch.drones) > sent)  # noqa: B023
        last_ns = expected[-1].drones.stamp_ns
        wait_until(lambda: len(bests) == len(expected))
        wait_until(lambda: all(m and header_stamp_ns(m[-1]) == last_ns for m in (heads, poses)))

    assert_same_states(watch.faces["drone2"], [t for name, t in faces if name == "drone2"])
    assert [best.data for best in bests] == [state.best for state in expected]
    found, wanted = (
        np.concatenate([table.rows for table in tables])
        for tables in (watch.drones, [state.drones for state in expected])
    )
    assert found[["drone", "stamp_ns"]].tolist() == wanted[["drone", "stamp_ns"]].tolist()
    numbers = list(found.dtype.names[2:])
    assert_same_states([Table(0, found[numbers])], [Table(0, wanted[numbers])])

    (operator,), pose = expected[-1].operator.rows, heads[-1].pose
    nose = turn_of(pose.pose.orientation).apply([1, 0, 0])
    assert (np.arctan2(nose[1], nose[0]), pose.pose.position.z) == pytest.approx(
        operator[["pan", "z"]].tolist(), abs=1e-4
    )
    assert pose.covariance[-1] == pytest.approx(operator["pan_spread"] ** 2, rel=1e-3)
    noses = [turn_of(pose.orientation).apply([1, 0, 0]) for pose in poses[-1].poses]
    assert np.array(noses) == pytest.approx(
        face_directions(watch.faces["drone2"][-1].rows), abs=1e-4
    )
    assert poses[-1].header.frame_id == "eye"


def test_labels_on_the_topic_teach_the_model_and_bad_ones_do_not(listener, tmp_path):
    frame, path = frames_of("drone2")[0], tmp_path / "learnt.npz"
    rows = FacePipeline(swarm().lenses[1]).tracker.step(frame).rows
    rows = rows[[rows["width"].argmax()]]
    (before, *_), _ = FaceModel.packaged().predict(rows)
    label = np.array([(rows["id"][0], before[0] - np.sign(before[0]) * 0.3, 2.0, 0.0)], FACE_LABEL)

    states = listener.tables("face_states", FACE_STATE)
    scores = listener.create_publisher(PointCloud2, "face_scores", 8)
    labels = listener.create_publisher(PointCloud2, "face_labels", 64)
    save, status = listener.create_client(Trigger, "face_pose/save"), "face_pose: face_labels"
    stamps_ns = itertools.count(10**9, 10**7)

    def show():
        stamp_ns, answered = next(stamps_ns), len(states)
        scores.publish(table_message(Table(stamp_ns, rows.astype(FACE_SCORE)), "eye"))
        wait_until(lambda: len(states) > answered)
        return stamp_ns

    def saved():
        answer = save.call_async(Trigger.Request())
        wait_until(answer.done)
        assert answer.result().success
        return FaceModel.load(path).predict(rows)[0][0]

    with running([Process(("face_pose",), {"save_to": str(path), "lossless": True})]) as graph:
        wait_until(lambda: scores.get_subscription_count() and labels.get_subscription_count())
        wait_until(save.service_is_ready)
        stamp_ns = show()
        for name, value in (("yaw", np.nan), ("yaw", 45.0), ("distance", -1.0)):
            bad = np.concatenate([label, label])
            bad[name][1] = value
            labels.publish(table_message(Table(stamp_ns, bad), ""))
        wait_until(lambda: count(listener, status, "bad") == 3)
        assert np.array_equal(saved(), before)

        for _ in range(200):
            labels.publish(table_message(Table(show(), label), ""))
        wait_until(lambda: count(listener, status, "learnt") == 200)
        show()
    assert graph.children[0][1].returncode == 0
    assert abs(states[-1].rows["yaw"][0] - label["yaw"][0]) < 0.15
    assert FaceModel.load(path).predict(rows)[0][0, 0] == pytest.approx(
        states[-1].rows["yaw"][0], abs=1e-3
    )
    assert np.array_equal(FaceModel.packaged().predict(rows)[0][0], before)


def test_a_drone_is_published_drawn_and_found_by_a_fusion_that_did_not_know_it(listener):
    clip = clips()["drone2"]
    kinds = {"image_raw": Image, "camera_info": CameraInfo, "imu": Imu, "altitude": Range}
    kinds |= {"battery": BatteryState, "image_annotated": Image, "markers": MarkerArray}
    heard = {topic: listener.messages(kind, f"a/{topic}") for topic, kind in kinds.items()}
    watch, markers = SwarmWatch(listener, ["a"]), listener.messages(MarkerArray, "markers")
    with Emulator(clip) as emulator:
        link = vars(emulator.settings.for_client(resolution="360p"))
        nodes = ("ardrone_camera", "face_tracker", "face_pose", "face_visualizer")
        with running([Process(nodes, link, namespace="a"), Process(("swarm_fusion",))]):
            wait_until(lambda: all(heard.values()) and any(len(m.markers) > 1 for m in markers))
            wait_until(
                lambda: listener.values("a/ardrone_camera: link").get("configured") == "True"
            )
    image, info = heard["image_raw"][-1], heard["camera_info"][-1]
    assert (image.width, info.width, info.k[0], info.d[0]) == (640, 640, 569.9, -0.5266)
    assert image.header.frame_id == info.header.frame_id == "a_optical_frame"
    assert emulator.settings.start_at < header_stamp_ns(image) / 1e9 < time.time()
    _, pitch, roll = turn_of(heard["imu"][-1].orientation).as_euler("ZYX")
    sent = [(motion.pitch, motion.roll, motion.altitude) for motion in clip.motions]
    assert np.abs(np.array(sent)[:, :2] - (pitch, roll)).sum(axis=1).min() < 1e-4
    assert np.abs(np.array(sent)[:, 2] - heard["altitude"][-1].range).min() < 1e-3
    assert 0 < heard["battery"][-1].percentage <= 1
    assert {name for table in watch.drones for name in table.rows["drone"]} == {"a"}


def test_killing_and_restarting_one_emulator_leaves_the_other_undisturbed(tmp_path):
    with ExitStack() as stack:
        emulators = {}
        for name in ("drone2", "drone3"):
            clips()[name].save(tmp_path / f"{name}.npz")
            emulators[name] = stack.enter_context(EmulatorProcess(tmp_path / f"{name}.npz"))
        # A busy machine must not pass for a broken link.
        links = {name: e.settings.for_client(timeout=20.0) for name, e in emulators.items()}
        _, listener, watch = stack.enter_context(swarm_running(links))

        def stamps_of(drone, since_ns=0):
            rows = np.concatenate([table.rows for table in list(watch.drones)])
            return rows["stamp_ns"][(rows["drone"] == drone) & (rows["stamp_ns"] > since_ns)]

        wait_until(lambda: all(len(stamps_of(name)) for name in emulators))
        wait_until(
            lambda: listener.values("drone3/ardrone_camera: link").get("size") == "(1280, 720)"
        )
        emulators["drone3"].kill()
        killed_ns = time.time_ns()
        wait_until(lambda: len(stamps_of("drone2", killed_ns)) > 5)
        wait_until(lambda: "no video" in listener.statuses["drone3/ardrone_camera: link"].message)
        assert not len(stamps_of("drone3", killed_ns))

        emulators["drone3"].start()
        wait_until(lambda: len(stamps_of("drone3", killed_ns)) > 2)
        wait_until(lambda: count(listener, "drone3/ardrone_camera: link", "reconnections"))
        assert listener.values("drone2/ardrone_camera: link")["reconnections"] == "0"
        # The frames came from the camera's node, not over DDS.
        assert listener.count_subscribers("drone2/image_raw") == 0
    for name in emulators:
        assert len(set(stamps_of(name))) == len(stamps_of(name))
