"""Images as users' cameras send them."""

import logging
import re
import subprocess
import sys
from dataclasses import replace
from importlib import metadata

import numpy as np
import pytest
from bag_tools import EPOCH_NS, PERIOD_NS, ROS2, camera_info, footage, image, write_ros2
from footage import HEIGHT, WIDTH, picture

from headwise.errors import InputError
from headwise.formats.face_footage import FaceFootage
from headwise.formats.recording import open_recording
from headwise.geometry.camera import pinhole

CAMERA = pinhole("cam1", WIDTH, HEIGHT, 60)


def bag_of(folder, images):
    stamps_ns = [EPOCH_NS + index * PERIOD_NS for index in range(len(images))]
    messages = [
        ("/cam1/image_raw", ns, replace(image(ROS2, ns, pixels, encoding), **changes))
        for ns, (pixels, encoding, changes) in zip(stamps_ns, images, strict=True)
    ]
    return write_ros2(folder / "bag", messages)


def test_a_resized_stream_rescales_its_lens_and_another_shape_is_refused(tmp_path, caplog):
    """cv_camera 10"""
    info = camera_info(ROS2, "eye", (100, 0, 63.5, 0, 100, 47.5, 0, 0, 1), size=(128, 96))
    frames = footage(ROS2, range(5), ["/cam1/image_raw"])
    bag = write_ros2(tmp_path / "half", [("/cam1/camera_info", EPOCH_NS, info), *frames])
    for camera, _ in FaceFootage(bag):  # 0.2 m at 2 m is 10 px at full size, and so 5 px here
        np.testing.assert_allclose(camera.project((0.2, 0, 2)), (31.5 + 5, 23.5))
    assert [record.levelno for record in caplog.records] == [logging.WARNING]
    assert "calibrated at 128 × 96 but records 64 × 48" in caplog.text
    with pytest.raises(InputError, match=r"1280 × 720 .* 64 × 48"):
        open_recording(bag, [pinhole("cam1", 1280, 720, 60)])


def test_padded_rows_decode_alike_and_a_short_buffer_is_skipped_and_counted(tmp_path, caplog):
    """vision_opencv 394"""
    padded = np.pad(picture(3).reshape(HEIGHT, -1), ((0, 0), (0, 7)), constant_values=255)
    images = [
        (picture(3), "bgr8", {}),
        (picture(3), "bgr8", {"step": padded.shape[1]}),
        (padded, "bgr8", {"width": WIDTH}),
    ]
    recording = open_recording(bag_of(tmp_path, images), [CAMERA])
    np.testing.assert_array_equal([f.image for f in recording.frames()], [picture(3)] * 2)
    assert recording.skipped == {"cam1": 1}
    assert "with step 199 cannot be in 9216 bytes" in caplog.text


def test_every_order_of_channels_gives_one_picture_and_the_unknown_is_named(tmp_path, caplog):
    """yolo_ros 39"""
    bgr, alpha = picture(3), picture(4)[..., 0]
    layouts = {
        "bgr8": bgr,
        "rgb8": bgr[..., ::-1],
        "sepia": bgr,
        "bgra8": np.dstack([bgr, alpha]),
        "rgba8": np.dstack([bgr[..., ::-1], alpha]),
    }
    images = [(pixels, encoding, {}) for encoding, pixels in layouts.items()]
    frames = open_recording(bag_of(tmp_path, 3 * images), [CAMERA]).frames()
    np.testing.assert_array_equal([frame.image for frame in frames], [bgr] * 12)
    assert caplog.text.count("'sepia' is not supported") == 1


def test_images_need_neither_cv_bridge_nor_a_certain_numpy():
    """vision_opencv 535"""
    required = [line for line in metadata.requires("headwise") if re.match(r"numpy\b", line)]
    assert required == ["numpy"]
    program = """
import sys, types
from headwise.formats.images import image_from_message
fields = dict(height=2, width=2, encoding="mono16", is_bigendian=1, step=4, data=b"\\xf0\\0" * 4)
print(image_from_message(types.SimpleNamespace(**fields)).max(), "cv_bridge" in sys.modules)
"""
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "240 False\n"
