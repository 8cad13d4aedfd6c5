"""Truth from bags, which are written here with rosbags alone."""

import numpy as np
import pytest
from report_tools import room, save, scored, ticks, walker
from rosbags.rosbag2 import Writer
from rosbags.typesys import Stores, get_typestore

from headwise.errors import InputError
from headwise.formats.run_file import Run, write_run
from headwise.report import PoseChoice

STORE = get_typestore(Stores.ROS2_HUMBLE)
TIMES = ticks(50)


def new(kind, *fields):
    package, _, name = kind.rpartition("/")
    return STORE.types[f"{package or 'geometry_msgs'}/msg/{name}"](*fields)


def message(kind, time, point, pan_deg, frame="world", child="ann"):
    stamp = new("builtin_interfaces/Time", *divmod(round(time * 1e9), 10**9))
    header, half = new("std_msgs/Header", stamp, frame), np.radians(pan_deg) / 2
    turn = new("Quaternion", 0.0, 0.0, np.sin(half), np.cos(half))
    pose = new("Pose", new("Point", *point), turn)
    moved = new("TransformStamped", header, child, new("Transform", new("Vector3", *point), turn))
    unsure, still = new("PoseWithCovariance", pose, np.zeros(36)), new("Vector3", 0.0, 0.0, 0.0)
    twist = new("TwistWithCovariance", new("Twist", still, still), np.zeros(36))
    return {
        "pose": new("PoseStamped", header, pose),
        "unsure": new("PoseWithCovarianceStamped", header, unsure),
        "array": new("PoseArray", header, [pose]),
        "transform": moved,
        "odometry": new("nav_msgs/Odometry", header, child, unsure, twist),
        "tf": new("tf2_msgs/TFMessage", [moved]),
    }[kind]


def walk(kind, topic, times=TIMES, **names):
    return [(topic, message(kind, 10 + t, (t, 0.0, 1.6), 150 + 90 * t, **names)) for t in times]


def bag_of(folder, messages):
    with Writer(folder / "mocap", version=9) as bag:
        kinds = {topic: content.__msgtype__ for topic, content in messages}
        links = {t: bag.add_connection(t, kind, typestore=STORE) for t, kind in kinds.items()}
        for count, (topic, content) in enumerate(messages):
            bag.write(links[topic], count, STORE.serialize_cdr(content, kinds[topic]))
    return folder / "mocap"


@pytest.fixture
def run(tmp_path):
    return room(tmp_path / "run", walker(7, ticks(30), y=0.1, pan_off=10, start_s=10))


def errors(metrics):
    tracking = metrics["tracking"]
    found = tracking["mota"], tracking["mean_error_m"], metrics["pan"]["mean_error_deg"]
    return pytest.approx(found, abs=1e-3)


@pytest.mark.parametrize("kind", ["pose", "unsure", "array", "transform", "odometry", "tf"])
def test_a_lone_topic_of_any_kind_is_the_truth(run, tmp_path, kind):
    assert errors(scored(run, bag_of(tmp_path, walk(kind, f"/{kind}")))) == (1, 0.1, 10)


def test_several_are_listed_and_can_be_chosen(run, tmp_path):
    bag = bag_of(
        tmp_path, walk("pose", "/vicon/bob") + walk("tf", "/tf") + walk("tf", "/tf", child="w")
    )
    with pytest.raises(InputError, match="/tf:ann, /tf:w, /vicon/bob; give --topic"):
        scored(run, bag)
    with pytest.raises(InputError, match="no poses on /tf:eve; give --topic among /tf:ann"):
        scored(run, bag, poses=PoseChoice(["/tf:eve"]))
    for topics, truths in ((["/tf:ann"], 61), (["vicon/*", "/tf"], 3 * 61)):
        assert scored(run, bag, poses=PoseChoice(topics))["tracking"]["truths"] == truths


def test_nothing_is_scored_while_the_stream_is_silent(run, tmp_path):
    bag = bag_of(tmp_path, walk("pose", "/ann", [t for t in ticks(50) if not 0.5 < t < 1.5]))
    tracking = scored(run, bag)["tracking"]
    assert (tracking["truths"], tracking["false_positives"]) == (32, 0)


def test_a_marker_body_in_another_frame(run, tmp_path):
    """The lab's frame is turned by 90° and 5 m along x. The face looks along the body's −y."""
    link = ("/tf_static", message("tf", 0, (5.0, 0.0, 0.0), 90, child="lab"))
    poses = [
        ("/cap", message("pose", 10 + t, (0.0, 5 - t, 1.75), 150 + 90 * t, "lab"))
        for t in ticks(50)
    ]
    choice = PoseChoice(frame="world", forward="-y", head_offset=(0, 0, -0.15))
    assert errors(scored(run, bag_of(tmp_path, [link, *poses]), poses=choice)) == (1, 0.1, 10)


def test_pan_is_taken_about_the_results_up(tmp_path):
    """Up is +y and pan's zero +x. The body's z axis, turned about z, stays at a pan of −90°."""
    run = room(tmp_path / "run", [(10 + t, 1, t, 0.1, 1.6, -80) for t in ticks(30)])
    write_run(run, Run("room", up=(0.0, 1.0, 0.0)))
    bag = bag_of(tmp_path, walk("pose", "/ann"))
    assert errors(scored(run, bag, poses=PoseChoice(forward="z"))) == (1, 0.1, 10)
    with pytest.raises(InputError, match="needs its z"):
        scored(run, save(tmp_path / "flat.csv", ("time", "x", "y"), [(10, 0, 0)]))


def test_poses_in_a_moving_frame_are_refused(run, tmp_path):
    bag = bag_of(tmp_path, walk("tf", "/tf", child="neck") + walk("tf", "/tf", frame="neck"))
    with pytest.raises(InputError, match="neck, which moves"):
        scored(run, bag, poses=PoseChoice(["/tf:ann"]))


def test_a_swarm_is_scored_from_the_poses_of_its_drones_and_the_head(tmp_path):
    """The head faces +y; the drone is 4 m along −x from it and 3 m up, so on its left."""
    rows = [(10 + t, "red", 93, 5.5, 3) for t in ticks(10)]
    save(
        tmp_path / "run" / "swarm.csv", ("time", "drone", "angle_deg", "range_m", "height_m"), rows
    )
    bodies = {"/head": ((1.0, 1.0, 1.5), 90), "/red/pose": ((-3.0, 1.0, 4.5), 0)}
    poses = [(n, message("pose", 10 + t, *bodies[n])) for t in ticks(20) for n in bodies]
    swarm = scored(tmp_path / "run", bag_of(tmp_path, poses), poses=PoseChoice(["*"]))["swarm"]
    names = ("placed", "angle_error_deg", "range_error", "height_error_m")
    assert [swarm[name] for name in names] == pytest.approx([1, 3, 0.1, 0], abs=1e-5)
