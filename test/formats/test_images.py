import array
from dataclasses import replace
from types import SimpleNamespace

import cv2
import numpy as np
import pytest

from headwise.errors import InputError
from headwise.formats.images import (
    camera_from_info,
    camera_info_fields,
    encode_jpeg,
    image_from_message,
)
from headwise.geometry.camera import pinhole

BGR = np.random.default_rng(0).integers(0, 256, (6, 10, 3), dtype=np.uint8)
GREY = BGR[..., 0]
ALPHA = np.full((6, 10, 1), 255, np.uint8)


def raw(pixels, encoding, padding=0):
    rows = np.ascontiguousarray(pixels).view(np.uint8).reshape(len(pixels), -1)
    rows = np.pad(rows, ((0, 0), (0, padding)))
    return SimpleNamespace(
        height=pixels.shape[0],
        width=pixels.shape[1],
        encoding=encoding,
        is_bigendian=int(pixels.dtype.byteorder == ">"),
        step=rows.shape[1],
        data=array.array("B", rows.tobytes()),
    )


@pytest.mark.parametrize("padding", [0, 3])
@pytest.mark.parametrize(
    ("encoding", "pixels", "expected"),
    [
        ("bgr8", BGR, BGR),
        ("8UC3", BGR, BGR),
        ("rgb8", BGR[..., ::-1], BGR),
        ("bgra8", np.dstack([BGR, ALPHA]), BGR),
        ("rgba8", np.dstack([BGR[..., ::-1], ALPHA]), BGR),
        ("mono8", GREY, np.dstack([GREY] * 3)),
        ("8UC1", GREY, np.dstack([GREY] * 3)),
    ],
)
def test_every_layout_gives_the_same_picture(encoding, pixels, expected, padding):
    np.testing.assert_array_equal(image_from_message(raw(pixels, encoding, padding)), expected)


@pytest.mark.parametrize("order", ["<u2", ">u2"])
def test_sixteen_bits_are_scaled_in_either_byte_order(order):
    image = image_from_message(raw((GREY.astype(int) * 256).astype(order), "mono16", padding=2))
    assert image.dtype == np.uint8
    np.testing.assert_allclose(image[..., 1], GREY, atol=1)


def test_bayer_and_yuv_keep_red_red():
    mosaic = np.tile(np.uint8([[200, 100], [100, 20]]), (4, 4))
    assert image_from_message(raw(mosaic, "bayer_rggb8"))[4, 4].tolist() == [20, 100, 200]
    uyvy = np.tile(np.uint8([[[90, 81], [240, 81]]]), (4, 2, 1))  # BT.601 red
    np.testing.assert_allclose(image_from_message(raw(uyvy, "yuv422"))[0, 0], [0, 0, 255], atol=2)


def test_bgr8_is_not_copied():
    message = raw(BGR, "bgr8")
    assert np.shares_memory(image_from_message(message), np.frombuffer(message.data, np.uint8))


def test_compressed_images_always_have_three_channels():
    png = SimpleNamespace(format="png", data=cv2.imencode(".png", GREY)[1].ravel())
    np.testing.assert_array_equal(image_from_message(png), np.dstack([GREY] * 3))
    orange = np.full((16, 16, 3), (0, 128, 250), np.uint8)
    jpeg = SimpleNamespace(format="jpg", data=encode_jpeg(orange, 95))
    np.testing.assert_allclose(image_from_message(jpeg), orange, atol=3)


@pytest.mark.parametrize(
    ("message", "cause"),
    [
        (raw(GREY, "sepia"), "'sepia' is not supported"),
        (raw(GREY.astype("<f4"), "32FC1"), "'32FC1' is not supported"),
        (raw(GREY, "nv21"), "'nv21' is not supported"),
        (raw(GREY, "bgr8"), "step 10"),
        (SimpleNamespace(**{**vars(raw(BGR, "bgr8")), "data": bytes(50)}), "50 bytes"),
        (SimpleNamespace(format="h264", data=b"\0\0\1"), "'h264' cannot be decoded"),
        (SimpleNamespace(format="jpeg", data=b""), "cannot be decoded"),
    ],
)
def test_bad_images_are_refused(message, cause):
    with pytest.raises(InputError, match=cause):
        image_from_message(message)


def info_of(camera, **changes):
    whole = SimpleNamespace(x_offset=0, y_offset=0, width=0, height=0)
    fields = {**camera_info_fields(camera), "binning_x": 0, "binning_y": 0, "roi": whole}
    return SimpleNamespace(**{**fields, **changes})


@pytest.mark.parametrize(
    ("distortion", "fisheye", "model", "count"),
    [
        ([], False, "plumb_bob", 5),
        ([0.1, 0, 0, 0, 0, 0.2, 0, 0], False, "rational_polynomial", 8),
        ([0.1, 0.01, 0, 0], True, "equidistant", 4),
    ],
)
def test_camera_info_keeps_the_lens(distortion, fisheye, model, count):
    camera = replace(pinhole("a", 640, 480, 70), distortion=distortion, fisheye=fisheye)
    info = info_of(camera)
    assert (info.distortion_model, len(info.d)) == (model, count)
    np.testing.assert_array_equal(camera_from_info(info, "a").packed, camera.packed)


def test_region_of_interest_comes_before_binning():
    roi = SimpleNamespace(x_offset=100, y_offset=40, width=400, height=200)
    k = [500, 0, 320, 0, 500, 240, 0, 0, 1]
    info = info_of(pinhole("a", 640, 480, 70), k=k, roi=roi, binning_x=2, binning_y=2)
    camera = camera_from_info(info, "a")
    assert (camera.width, camera.height) == (200, 100)
    assert camera.matrix.tolist() == [[250, 0, 110], [0, 250, 100], [0, 0, 1]]


def test_blank_camera_info_is_uncalibrated():
    with pytest.raises(InputError, match="uncalibrated"):
        camera_from_info(info_of(pinhole("a", 640, 480, 70), k=[0.0] * 9), "a")


def test_real_rclpy_messages_work():
    messages = pytest.importorskip("sensor_msgs.msg")
    image = messages.Image(**vars(raw(BGR[..., ::-1], "rgb8", padding=2)))
    np.testing.assert_array_equal(image_from_message(image), BGR)
    camera = pinhole("a", 640, 480, 70)
    info = messages.CameraInfo(**camera_info_fields(camera))
    np.testing.assert_array_equal(camera_from_info(info, "a").packed, camera.packed)
