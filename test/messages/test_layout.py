"""Messages as bags hold them. scipy is the reference for rotations."""

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from headwise.face.swarm_tables import OPERATOR
from headwise.face.tables import FACE_STATE
from headwise.geometry.quaternions import axes_of, quaternion_of
from headwise.messages import frames, room, swarm
from headwise.messages.bag_builder import BagBuilder
from headwise.messages.markers import MarkerSheet
from headwise.nodes.joining import Join
from headwise.records import Table
from headwise.room.tables import HEAD_STATE

BAG = BagBuilder()


def placed(stamped):
    shift, turn = stamped.transform.translation, stamped.transform.rotation
    return [shift.x, shift.y, shift.z], Rotation.from_quat([turn.x, turn.y, turn.z, turn.w])


def test_quaternions_agree_with_scipy():
    half_turns = Rotation.from_rotvec(np.pi * np.eye(3))
    for turn in (*Rotation.from_quat(np.random.default_rng(0).normal(size=(200, 4))), *half_turns):
        found = quaternion_of(turn.as_matrix())
        assert abs(np.dot(found, turn.as_quat())) == pytest.approx(1)
        assert found[3] >= 0
        np.testing.assert_allclose(axes_of(3 * turn.as_quat()), turn.as_matrix(), atol=1e-12)


def test_a_face_that_looks_at_its_camera_has_its_sellion_on_the_near_side():
    faces = Table(5, np.zeros(1, FACE_STATE))
    faces.rows[["id", "z"]] = 3, 2
    poses = swarm.face_poses(BAG, faces, "eye")
    face, gaze = frames.face_transforms(BAG, poses, faces.rows["id"], "2nd cam")
    assert (face.header.frame_id, face.child_frame_id) == ("eye", "face_cam_2nd_cam_3")
    assert (gaze.header.frame_id, gaze.child_frame_id) == (
        face.child_frame_id,
        "gaze_cam_2nd_cam_3",
    )
    (origin, turn), (no_shift, gaze_turn) = placed(face), placed(gaze)
    assert origin == pytest.approx([0, 0, 1.91])
    assert no_shift == [0, 0, 0]
    np.testing.assert_allclose(
        turn.apply([[1, 0, 0], [0, 0, 1]]), [[0, 0, -1], [0, -1, 0]], atol=1e-9
    )
    # The person's right is the picture's left, and down is down.
    np.testing.assert_allclose((turn * gaze_turn).as_matrix(), np.diag([-1, 1, -1]), atol=1e-9)


def test_the_operators_frame_is_level_in_a_world_with_y_up():
    level = np.array([[1.0, 0, 0], [0, 0, -1], [0, 1, 0]])
    head = Table(5, np.zeros(1, OPERATOR))
    head.rows[["y", "pan", "tilt"]] = 1.6, np.pi / 2, np.pi / 6
    pose = swarm.operator_pose(BAG, head, level, "map")
    up = frames.up_of(pose.pose.pose, np.pi / 6)
    operator, face, _ = frames.operator_transforms(BAG, pose, up)
    axes = placed(operator)[1].apply([[1, 0, 0], [0, 0, 1]])
    np.testing.assert_allclose(axes, [[0, 0, -1], [0, 1, 0]], atol=1e-6)
    assert placed(face)[0] == pytest.approx([0, 1.645, -0.09 * 0.75**0.5], abs=1e-6)


def test_a_bag_and_a_node_send_the_same_messages():
    serialization = pytest.importorskip("rclpy.serialization")
    from headwise.nodes.messages import ROS

    heads = Table(10**9 + 7, np.ones(2, HEAD_STATE))

    def messages(build):
        sheet = MarkerSheet(build, build.header(heads.stamp_ns, "map"))
        sheet.add_people(heads.rows)
        poses = room.head_poses(build, heads, "map")
        transforms = frames.face_transforms(build, poses, [1, 2])
        return [build.table(heads, "map"), poses, *transforms, sheet.message()]

    for stored, sent in zip(messages(BAG), messages(ROS), strict=True):
        data = bytes(BAG.types.serialize_cdr(stored, stored.__msgtype__))
        assert serialization.deserialize_message(data, type(sent)) == (
            serialization.deserialize_message(serialization.serialize_message(sent), type(sent))
        )


def test_a_join_pairs_by_stamp_whatever_is_lost_or_leads():
    rng, pairs = np.random.default_rng(0), []
    join = Join(lambda *pair: pairs.append(pair))
    kept = [np.flatnonzero(rng.random(200) < 0.8).tolist() for _ in range(2)]
    coming = [iter(stamps) for stamps in kept]
    for side in rng.permutation([0] * len(kept[0]) + [1] * len(kept[1])):
        stamp = next(coming[side])
        (join.first, join.second)[side](stamp, (side, stamp))
    assert pairs == [((0, stamp), (1, stamp)) for stamp in sorted({*kept[0]} & {*kept[1]})]
