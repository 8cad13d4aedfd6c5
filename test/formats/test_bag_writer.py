import numpy as np
from footage import HEIGHT, WIDTH, picture
from rosbags.highlevel import AnyReader
from rosbags.interfaces import QosDurability
from scipy.spatial.transform import Rotation

from headwise.formats.bag_writer import write_bag
from headwise.formats.recording import open_recording
from headwise.geometry.camera import pinhole
from headwise.geometry.rig import Rig
from headwise.records import Frame, FrameSet

RIG = Rig(
    (
        pinhole("1", WIDTH, HEIGHT, 60).aimed((3, 0, 2), (0, 0, 2)),
        pinhole("north door", WIDTH, HEIGHT, 60).aimed((0, 3, 2), (0, 0, 2)),
    )
)
STAMPS_NS = [0, 33_333_333, 66_666_667]


def written(path):
    with write_bag(path, RIG, jpeg_quality=95) as bag:
        for index, stamp_ns in enumerate(STAMPS_NS):
            frames = tuple(Frame(name, stamp_ns, picture(index)) for name in RIG.names)
            bag.write(FrameSet(stamp_ns, frames))
    return path


def test_a_written_bag_reads_back(tmp_path):
    sets = list(open_recording(written(tmp_path / "bag"), RIG.cameras))
    assert [frame_set.stamp_ns for frame_set in sets] == STAMPS_NS
    assert tuple(frame.camera for frame in sets[2].frames) == RIG.names
    np.testing.assert_allclose(sets[2].frames[1].image[40, 50], picture(2)[40, 50], atol=3)


def test_the_bag_holds_lenses_and_latched_poses(tmp_path):
    with AnyReader([written(tmp_path / "bag")]) as bag:
        last = {c.topic: bag.deserialize(data, c.msgtype) for c, _, data in bag.messages()}
        (qos,) = bag.topics["/tf_static"].connections[0].ext.offered_qos_profiles
    assert qos.durability == QosDurability.TRANSIENT_LOCAL
    info, pose = last["/cam_1/camera_info"], last["/tf_static"].transforms[0]
    assert info.k.tolist() == RIG["1"].matrix.ravel().tolist()
    assert (
        pose.child_frame_id
        == info.header.frame_id
        == last["/cam_1/image_raw/compressed"].header.frame_id
    )
    at, turn = pose.transform.translation, pose.transform.rotation
    np.testing.assert_allclose([at.x, at.y, at.z], [3, 0, 2], atol=1e-9)
    forward = Rotation.from_quat([turn.x, turn.y, turn.z, turn.w]).apply([0, 0, 1])
    np.testing.assert_allclose(forward, [-1, 0, 0], atol=1e-9)
