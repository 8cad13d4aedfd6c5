import numpy as np
import pytest
from rosbags.typesys import Stores, get_typestore
from scipy.spatial.transform import Rotation

from headwise.errors import InputError
from headwise.formats.calibration import calibration_from_tf
from headwise.formats.tf_tree import TfTree
from headwise.geometry.camera import pinhole

TYPES = get_typestore(Stores.ROS2_HUMBLE).types
OPTICAL, HALF_TURN, STRAIGHT = (-0.5, 0.5, -0.5, 0.5), (0, 0, 1, 0), (0, 0, 0, 1)
LENSES = [pinhole(name, 101, 101, 90) for name in "ab"]
FRAMES = {"a": "a_optical", "b": "/b_optical"}
ROOM = [
    ("map", "room", (10, 0, 0), STRAIGHT),
    ("room", "a", (-2, 0, 1), STRAIGHT),
    ("a", "a_optical", (0, 0, 0), OPTICAL),
    ("/room", "b", (2, 0, 1), HALF_TURN),
    ("b", "b_optical", (0, 0, 0), OPTICAL),
]


def message(*links):
    def new(kind, *fields):
        return TYPES[kind.replace("/", "/msg/")](*fields)

    return new(
        "tf2_msgs/TFMessage",
        [
            new(
                "geometry_msgs/TransformStamped",
                new("std_msgs/Header", new("builtin_interfaces/Time", 0, 0), parent),
                child,
                new(
                    "geometry_msgs/Transform",
                    new("geometry_msgs/Vector3", *shift),
                    new("geometry_msgs/Quaternion", *turn),
                ),
            )
            for parent, child, shift, turn in links
        ],
    )


def tree_of(*links):
    tree = TfTree()
    tree.add(message(*links))
    return tree


def test_cameras_are_posed_in_the_root_or_in_the_frame_given():
    rig = calibration_from_tf(LENSES, FRAMES, tree_of(*ROOM)).rig()
    np.testing.assert_allclose(rig.positions, [(8, 0, 1), (12, 0, 1)], atol=1e-12)
    left_of_a_and_above = (10, 1, 2)
    np.testing.assert_allclose(rig["a"].project(left_of_a_and_above), (24.75, 24.75))
    np.testing.assert_allclose(rig["b"].project(left_of_a_and_above), (75.25, 24.75))
    from_b = calibration_from_tf(LENSES, FRAMES, tree_of(*ROOM), world="b").rig()
    np.testing.assert_allclose(from_b.positions, [(4, 0, 0), (0, 0, 0)], atol=1e-12)


def test_random_chains_compose_as_scipys_rotations_do():
    rng = np.random.default_rng(0)
    turns, shifts = Rotation.random(6, random_state=1), rng.normal(size=(6, 3))
    tree = tree_of(*((f"f{n}", f"f{n + 1}", shifts[n], turns[n].as_quat()) for n in range(6)))
    point = expected = rng.normal(size=3)
    for n in (5, 4, 3, 2):
        expected = turns[n].apply(expected) + shifts[n]
    axes, origin = tree.pose("f6", "f2")
    np.testing.assert_allclose(axes @ point + origin, expected)


@pytest.mark.parametrize(
    ("links", "frames", "world", "cause"),
    [
        (ROOM[:3] + ROOM[4:], FRAMES, "", "a_optical hangs from map, and b_optical hangs from b"),
        (ROOM[:4], FRAMES, "map", "no transform names b_optical"),
        (ROOM, FRAMES, "odom", "no transform names odom"),
        (ROOM, {**FRAMES, "b": ""}, "", "camera b has no frame_id"),
        ([*ROOM, ("a", "map", (0, 0, 0), STRAIGHT)], FRAMES, "", "loop"),
    ],
)
def test_the_missing_link_is_named(links, frames, world, cause):
    with pytest.raises(InputError, match=cause):
        calibration_from_tf(LENSES, frames, tree_of(*links), world)


@pytest.mark.parametrize(("shift", "turn"), [((0, 0, 0), (0, 0, 0, 0)), ((np.nan, 0, 0), STRAIGHT)])
def test_a_bad_transform_replaces_nothing_and_loses_nothing(shift, turn):
    tree = tree_of(*ROOM)
    with pytest.raises(InputError, match="from 'room' to 'a'"):
        tree.add(message(("room", "a", shift, turn), ("room", "b", (3, 0, 1), HALF_TURN)))
    assert [tree.pose(frame, "room")[1][0] for frame in "ab"] == [-2, 3]
