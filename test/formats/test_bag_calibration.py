"""Cameras, lenses and poses found in a bag, against hand-computed geometry."""

from dataclasses import replace

import numpy as np
import pytest
from bag_tools import EPOCH_NS, ROS1, ROS2, camera_info, footage, image, tf, write_ros1, write_ros2

from headwise.errors import InputError
from headwise.formats.face_footage import FaceFootage
from headwise.formats.recording import open_recording
from headwise.formats.room_footage import open_room
from headwise.formats.sources import Selection
from headwise.geometry.camera import Camera

K, D = (50, 0, 32, 0, 50, 24, 0, 0, 1), (-0.1, 0, 0, 0, 0)
P = (40, 0, 30, 0, 0, 40, 22, 0, 0, 0, 1, 0)
OPTICAL = (-0.5, 0.5, -0.5, 0.5)  # of a camera that looks along its parent's x (REP-103)


def room(types, leaf="image_raw", late_ns=0):
    """Two cameras, 3 m either side of a mast's top at (1, 0, 2), which face each other."""
    described = [
        ("/cam1/camera_info", camera_info(types, "eye1", k=[0] * 9)),
        ("/cam1/camera_info", camera_info(types, "eye1", K, D, P)),
        ("/cam2/camera_info", camera_info(types, "eye2", K, D, P)),
        ("/tf_static", tf(types, "map", "mast", (1, 0, 2))),
        ("/tf_static", tf(types, "mast", "eye1", (-3, 0, 0), OPTICAL)),
        ("/tf_static", tf(types, "link2", "eye2", (0, 0, 0), OPTICAL)),
    ]
    return [
        *((topic, EPOCH_NS, message) for topic, message in described),
        *footage(types, range(3), [f"/cam1/{leaf}", f"/cam2/{leaf}"]),
        ("/tf", EPOCH_NS + late_ns, tf(types, "mast", "link2", (3, 0, 0), (0, 0, 1, 0))),
    ]


@pytest.mark.parametrize(("types", "write"), [(ROS2, write_ros2), (ROS1, write_ros1)])
def test_a_room_needs_nothing_but_its_bag(tmp_path, types, write):
    bag = write(tmp_path / "room.bag", room(types, late_ns=10 * 10**9))
    recording, rig = open_room(bag)
    assert (rig.names, len(list(recording))) == (("cam1", "cam2"), 3)
    np.testing.assert_allclose(rig.positions, [(-2, 0, 2), (4, 0, 2)], atol=1e-9)
    # 0.6 m to cam1's left at 3 m: 0.2 × (1 − 0.1 × 0.2²) × 50 px from the centre.
    pixels = [camera.project((1, 0.6, 2)) for camera in rig.cameras]
    np.testing.assert_allclose(pixels, [(32 - 9.96, 24), (32 + 9.96, 24)])
    _, from_mast = open_room(bag, world_frame="mast")
    np.testing.assert_allclose(from_mast.positions, [(-3, 0, 0), (3, 0, 0)], atol=1e-9)


@pytest.mark.parametrize("received_ns", [0, EPOCH_NS + 3600 * 10**9])
def test_poses_that_a_script_added_are_found_at_any_time(tmp_path, received_ns):
    added = [("/tf_static", received_ns, m[2]) if "tf" in m[0] else m for m in room(ROS2)]
    recording, rig = open_room(write_ros2(tmp_path / "bag", added))
    assert len(list(recording)) == 3
    np.testing.assert_allclose(rig["cam2"].position, (4, 0, 2), atol=1e-9)


def test_rectified_images_take_the_projection_matrix(tmp_path):
    bag = write_ros2(tmp_path / "bag", room(ROS2, "image_rect_color"))
    _, rig = open_room(bag)
    np.testing.assert_allclose(rig["cam1"].project((1, 0.6, 2)), (30 - 8, 22))
    raw = [replace(camera, matrix=K, distortion=D) for camera in rig.cameras]  # as a file has them
    from_file = open_recording(bag, raw).cameras[0]
    np.testing.assert_allclose(from_file.project((1, 0.6, 2)), (30 - 8, 22))


def test_a_binned_region_applies_to_a_files_lens_too(tmp_path):
    k = (500, 0, 320, 0, 500, 240, 0, 0, 1)
    info = camera_info(ROS2, "eye", k, size=(640, 480), binning=2, roi=(200, 100, 96, 128))
    messages = [("/cam1/camera_info", EPOCH_NS, info), *footage(ROS2, [0], ["/cam1/image_raw"])]
    bag, expected = write_ros2(tmp_path / "bag", messages), [[250, 0, 60], [0, 250, 70], [0, 0, 1]]
    assert FaceFootage(bag).cameras[0].matrix.tolist() == expected
    assert open_recording(bag, [Camera("cam1", 640, 480, k)]).cameras[0].matrix.tolist() == expected


@pytest.mark.parametrize(
    ("left_out", "cause"),
    [
        (
            ["/cam2/camera_info"],
            "no calibrated camera_info for /cam2/image_raw; give --calibration",
        ),
        (["/tf", "/tf_static"], "no /tf_static or /tf"),
        (["/tf"], "eye2 hangs from link2"),
    ],
)
def test_what_a_bag_lacks_is_named(tmp_path, left_out, cause):
    bag = write_ros2(tmp_path / "bag", [m for m in room(ROS2) if m[0] not in left_out])
    with pytest.raises(InputError, match=cause):
        open_room(bag)


def test_only_static_transforms_make_cameras_fixed(tmp_path):
    assert FaceFootage(write_ros2(tmp_path / "moving", room(ROS2))).fixed_cameras() == ()
    static = [(topic.replace("/tf", "/tf_static", topic == "/tf"), *m) for topic, *m in room(ROS2)]
    assert len(FaceFootage(write_ros2(tmp_path / "still", static)).fixed_cameras()) == 2


def test_depth_is_no_camera_and_topics_can_be_chosen(tmp_path):
    ranges = image(ROS2, EPOCH_NS, np.zeros((48, 64), "<u2"), "16UC1")
    extra = footage(ROS2, range(3), ["/door/image_raw", "/cam1/depth/image_rect_raw"])
    bag = write_ros2(tmp_path / "bag", [*room(ROS2), *extra, ("/tof/image_raw", EPOCH_NS, ranges)])
    assert [camera.name for camera in FaceFootage(bag).cameras] == ["cam1", "cam2", "door"]
    with pytest.raises(InputError, match=r"/door/image_raw; .*--topic NAME=TOPIC"):
        open_room(bag)
    chosen = Selection(topics={"west": "cam1/image_raw", "east": "/cam2/image_raw"})
    np.testing.assert_allclose(
        open_room(bag, None, chosen)[1]["east"].position, (4, 0, 2), atol=1e-9
    )
    with pytest.raises(InputError, match="no images on /cam9; its image topics are /cam1/depth"):
        open_room(bag, None, Selection(topics={"a": "/cam9"}))
