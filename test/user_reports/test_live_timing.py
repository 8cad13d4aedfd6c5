"""Cameras as they really behave, through the real nodes of both pipelines."""

from dataclasses import dataclass, replace
from functools import cache
from itertools import count

import numpy as np
import pytest

pytest.importorskip("rclpy")

from live_tools import lab, room_clip  # noqa: F401
from node_tools import scene
from rclpy.qos import qos_profile_sensor_data
from rosgraph_msgs.msg import Clock
from sensor_msgs.msg import PointCloud2
from swarm_tools import swarm, swarm_folder

from headwise.face.pipeline import FacePipeline
from headwise.face.tracker import FaceTracker
from headwise.formats.recording import open_recording
from headwise.nodes.messages import table_message, time_message
from headwise.nodes.swarm_messages import drones_from_message
from headwise.records import NANOSECONDS, Table, positions
from headwise.room.tracker import HeadTracker

pytestmark = pytest.mark.usefixtures("lab")
START_NS, PERIOD_NS = 1_700_000_000 * NANOSECONDS, NANOSECONDS // 30


@dataclass(frozen=True)
class Setup:
    node: str
    stage: type
    parameters: dict
    topics: dict
    result: str
    moments: list


@cache
def room():
    rig, moments = room_clip()
    topics = {name: f"{name}/image_raw" for name in rig.names}
    calibration = {"calibration": scene().calibration}
    return Setup("head_tracker", HeadTracker, calibration, topics, "heads", moments)


@cache
def face():
    frames = open_recording(swarm_folder() / "bag", swarm().lenses).frames()
    moments = [(frame,) for frame in frames if frame.camera == "drone2"]
    parameters = {"calibration": swarm_folder() / "lenses.yaml", "camera": "drone2"}
    topics = {"drone2": "image_raw"}
    return Setup("face_tracker", FaceTracker, parameters, topics, "face_scores", moments)


both = pytest.mark.parametrize("setup", [room, face])


@pytest.fixture
def start(request):
    """Gives the lab and a list that grows with the node's results."""

    def start(setup, qos=10, **parameters):
        made = request.getfixturevalue("lab")
        made.start(setup.node, **setup.parameters, **parameters)
        results = made.tables(setup.result)
        made.connect(setup.topics, qos)
        return made, results

    return start


def moment(setup, index):
    """Forwards and backwards, so that nobody jumps."""
    cycle = setup.moments + setup.moments[-2:0:-1]
    return cycle[index % len(cycle)]


def ids(table):
    return set(table.rows["id"].tolist())


def assert_same_people(found, expected):
    assert len(expected[-1].rows)
    for ours, theirs in zip(found, expected, strict=True):
        np.testing.assert_allclose(positions(ours.rows), positions(theirs.rows), atol=1e-3)


def test_mixed_rates_all_count_while_a_camera_nine_seconds_off_is_named(start, monkeypatch):
    """SceneScape 352; multicam_calibration 7."""
    used, step = [], HeadTracker.step
    running, heads = start(room(), lossless=True)
    monkeypatch.setattr(
        HeadTracker,
        "step",
        lambda self, s: used.extend(f.camera for f in s.frames) or step(self, s),
    )
    names, rng = list(room().topics), np.random.default_rng(0)
    shots = [
        (time + rng.uniform(0, 0.02), time + rng.normal(0, 0.001), index)
        for index, rate in enumerate((30, 25, 10, 10))
        for time in rng.uniform(0, 0.02) + np.arange(rate) / rate
    ]
    for _, time, index in sorted(shots):
        stamp_ns = START_NS + round((time + 9 * (index == 3)) * NANOSECONDS)
        running.show([moment(room(), round(time * 30))[index]], stamp_ns)
    message = running.says(f"head_tracker: {names[3]}/image_raw", "off the others'")
    assert float(message.split(" s off")[0].split()[-1]) == pytest.approx(9, abs=0.15)
    running.until(lambda: len(heads) >= 29)
    assert [used.count(name) for name in names] == pytest.approx([30, 25, 10, 0], abs=1)
    assert names[3] not in used
    assert ids(heads[len(heads) // 2]) and ids(heads[len(heads) // 2]) <= ids(heads[-1])
    assert len(set().union(*map(ids, heads))) <= 3


def test_a_camera_that_stops_is_named_and_rejoins_and_ids_stay(start):
    """OpenCap 223."""
    running, heads = start(room(), lossless=True)
    status = f"head_tracker: {next(iter(room().topics.values()))}"
    for index in range(28):
        if index == 22:
            assert "1 publisher(s)" in running.says(status, "nothing arrives")
        running.show(moment(room(), index)[8 <= index < 22 :], START_NS + index * PERIOD_NS)
    running.until(lambda: heads[-1].stamp_ns == START_NS + 27 * PERIOD_NS)
    assert ids(heads[7]) and all(ids(heads[7]) <= ids(table) for table in heads[8:])
    seen = {round((t.stamp_ns - START_NS) / PERIOD_NS): t.rows["visibility"][:, 0] for t in heads}
    assert (seen[20].any(), seen[27].any()) == (False, True)


@both
@pytest.mark.parametrize("use_sim_time", [False, True])
def test_a_loop_resets_once_and_repeats_on_any_clock(start, capfd, setup, use_sim_time):
    """ros_comm 1308; SceneScape 352. The pass on simulated time also moves every stamp by 9 s."""
    setup, length = setup(), 6
    running, results = start(setup, use_sim_time=use_sim_time, lossless=True)
    clock = running.outside.create_publisher(Clock, "/clock", 1)
    stamps_ns = START_NS + PERIOD_NS * np.arange(length)
    for stamps in (stamps_ns, stamps_ns - 9 * NANOSECONDS * use_sim_time):
        for frames, stamp_ns in zip(setup.moments, stamps.tolist(), strict=False):
            clock.publish(Clock(clock=time_message(stamp_ns)))
            running.show(frames, stamp_ns)
    running.until(lambda: len(results) == 2 * length)
    assert_same_people(results[length:], results[:length])
    assert capfd.readouterr().err.count("time jumped back") == 1
    assert (running.nodes[setup.node].get_clock().now().nanoseconds == stamp_ns) == use_sim_time


@both
def test_slow_work_skips_to_the_newest_frame_and_counts_the_rest(start, monkeypatch, setup):
    """OpenDR 275; image_pipeline 770. Best-effort cameras start late, and outrun each step."""
    setup = setup()
    running, results = start(setup, qos_profile_sensor_data)
    indices, step, bursts = count(), setup.stage.step, [6, 2, 12]

    def send(frames):
        for _, index in zip(range(frames), indices, strict=False):
            for frame in moment(setup, index):
                running.send(frame.camera, frame.image[::4, ::4], START_NS + index * PERIOD_NS)

    def step_slowly(self, frames):
        send(bursts.pop(0) if bursts else 0)
        return step(self, frames)

    monkeypatch.setattr(setup.stage, "step", step_slowly)
    send(1)
    running.until(lambda: results and results[-1].stamp_ns == START_NS + 20 * PERIOD_NS)
    assert [(table.stamp_ns - START_NS) // PERIOD_NS for table in results] == [0, 6, 8, 20]
    # A queue holds three frames, so the rest of a burst never reach the node.
    running.until(lambda: running.count(f"{setup.node}: tracking", "dropped") == 2 + 1 + 2)
    assert running.count(f"{setup.node}: {next(iter(setup.topics.values()))}", "lost") == 3 + 9


@both
def test_a_node_with_no_input_says_what_it_waits_for(request, monkeypatch, capfd, setup):
    """hri_face_detect 1."""
    setup, running = setup(), request.getfixturevalue("lab")
    monkeypatch.setattr("headwise.nodes.inputs.LOG_AFTER_S", 0.0)
    topic = next(iter(setup.topics.values()))
    running.start(setup.node, remap=["__ns:=/lab", f"{topic}:=left/colour"], **setup.parameters)
    message = running.says(f"lab/{setup.node}: {topic}", "waiting for /lab/left/colour")
    assert "0 publishers" in message
    assert f"-r {topic}:=TOPIC" in message
    assert message in capfd.readouterr().err


@both
def test_unstamped_frames_take_the_time_of_their_arrival(start, setup):
    setup = setup()
    running, results = start(setup)
    now = running.outside.get_clock().now
    small = [replace(frame, image=frame.image[::4, ::4]) for frame in setup.moments[0]]
    before_ns = now().nanoseconds
    running.until(lambda: running.show(small, 0) or len(results) > 2)
    assert before_ns <= results[-1].stamp_ns <= now().nanoseconds
    running.says(f"{setup.node}: {next(iter(setup.topics.values()))}", "no stamp")


@both
def test_an_unknown_encoding_is_named_once_and_survived(start, capfd, setup):
    """yolo_ros 39."""
    setup = setup()
    running, results = start(setup, lossless=True)
    for index, encoding in enumerate(["16FC9", "16FC9", "16FC9", "bgr8"]):
        for frame in setup.moments[0]:
            running.send(
                frame.camera, frame.image[::4, ::4], START_NS + index * PERIOD_NS, encoding
            )
    running.until(lambda: results and results[-1].stamp_ns == START_NS + 3 * PERIOD_NS)
    assert capfd.readouterr().err.count("16FC9") == len(setup.topics)
    status = f"{setup.node}: {next(iter(setup.topics.values()))}"
    running.until(lambda: running.count(status, "bad") == 3)


def test_one_late_frame_costs_no_face_its_id(start):
    running, scores = start(face(), lossless=True)
    for index in (0, 1, 2, 3, 4, 5, 1, 6, 7):
        running.show(moment(face(), index), START_NS + index * PERIOD_NS)
    running.until(lambda: len(scores) == 8)
    assert [table.stamp_ns for table in scores] == [START_NS + i * PERIOD_NS for i in range(8)]
    assert ids(scores[5]) and ids(scores[5]) <= ids(scores[6])
    running.until(lambda: running.count("face_tracker: image_raw", "mistimed") == 1)


def test_a_swarm_goes_on_past_a_wrong_clock_a_dead_drone_and_a_loop(request):
    """SceneScape 352; OpenCap 223; ros_comm 1308."""
    running = request.getfixturevalue("lab")
    pipeline = FacePipeline(swarm().lenses[1])
    rows = [pipeline.step(frame) for (frame,) in face().moments[:3]][-1].rows
    running.start("swarm_fusion", drones=list("abc"))
    states = running.messages(PointCloud2, "swarm_states")
    drones = {name: running.publisher(PointCloud2, f"{name}/face_states") for name in "abc"}

    def placed_after(indices, names="abc", offset_s=0):
        for index in indices:
            for name in names:
                stamp_ns = START_NS + index * PERIOD_NS + (name == "c") * offset_s * NANOSECONDS
                drones[name].publish(table_message(Table(stamp_ns, rows), "eye"))
            running.settle()
        wanted_ns = START_NS + index * PERIOD_NS

        def placed():
            tables = [drones_from_message(message).rows for message in states[-3:]]
            return {n for t in tables for n in t["drone"][t["stamp_ns"] == wanted_ns]}

        running.until(lambda: placed() >= {"a", "b"})
        return placed()

    assert placed_after(range(5)) == set("abc")
    assert placed_after(range(5, 10), offset_s=9) == set("ab")
    running.says("swarm_fusion: fusing", "c's pictures are +9.0 s off")
    assert placed_after(range(10, 30), "ab") == set("ab")
    running.says("swarm_fusion: c/face_states", "nothing arrives")
    assert placed_after(range(30, 35)) == set("abc")
    assert placed_after(range(5)) == set("abc")
