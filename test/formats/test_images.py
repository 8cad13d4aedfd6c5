import array
import random
import struct
from contextlib import suppress
from dataclasses import replace
from types import SimpleNamespace

import av
import cv2
import numpy as np
import pytest

from headwise.errors import InputError
from headwise.formats.camera_info import camera_from_info
from headwise.formats.images import (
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


@pytest.mark.parametrize("bits", [10, 12, 14])
def test_fewer_bits_in_sixteen_are_not_black(bits):
    deep = BGR.astype("<u2") << bits - 8
    opaque = np.full((6, 10, 1), 65535, "<u2")
    png = SimpleNamespace(format="png", data=cv2.imencode(".png", np.dstack([deep, opaque]))[1])
    for message in (raw(deep, "bgr16"), raw(np.dstack([deep, opaque]), "bgra16"), png):
        np.testing.assert_array_equal(image_from_message(message), BGR)
    np.testing.assert_array_equal(image_from_message(raw(deep[..., 0], "16UC1"))[..., 2], GREY)


@pytest.mark.parametrize("pattern", ["rggb", "bggr", "gbrg", "grbg"])
def test_every_bayer_pattern_gives_its_colour(pattern):
    cell = np.uint8([{"r": 200, "g": 100, "b": 20}[letter] for letter in pattern]).reshape(2, 2)
    mosaic, name = np.tile(cell, (4, 4)), f"bayer_{pattern}"
    png = SimpleNamespace(format=f"{name}8; png compressed ", data=cv2.imencode(".png", mosaic)[1])
    twelve_bits = raw((mosaic.astype(int) * 16).astype(">u2"), f"{name}16", padding=2)
    for message in (raw(mosaic, f"{name}8"), twelve_bits, png):
        assert image_from_message(message)[4, 4].tolist() == [20, 100, 200]


@pytest.mark.parametrize(
    ("encoding", "layout"),
    [("uyvy", "uyvy422"), ("yuyv", "yuyv422"), ("yuv422_yuy2", "yuyv422")]
    + [(name, name) for name in ("nv12", "nv21", "nv24")],
)
def test_yuv_as_ffmpeg_lays_it_out_gives_the_picture(encoding, layout):
    blocks = np.kron(BGR[:2, :3], np.ones((12, 12, 1), np.uint8))
    planes = av.VideoFrame.from_ndarray(blocks, format="bgr24").reformat(format=layout).planes
    step = 96  # padded; NV24's rows of chroma take two steps
    widths = [step, 2 * step if layout == "nv24" else step]
    data = b"".join(
        bytes(plane)[row * plane.line_size :][: plane.line_size].ljust(width, b"\0")[:width]
        for plane, width in zip(planes, widths, strict=False)
        for row in range(plane.height)
    )
    message = SimpleNamespace(
        height=24, width=36, encoding=encoding, is_bigendian=0, step=step, data=data
    )
    np.testing.assert_allclose(image_from_message(message)[6::12, 6::12], BGR[:2, :3], atol=3)


def test_exif_does_not_turn_a_cameras_jpeg():
    turned = b"Exif\0\0MM\0*" + struct.pack(">IHHHIHHI", 8, 1, 0x112, 3, 1, 6, 0, 0)
    jpeg = encode_jpeg(BGR, 95).tobytes()
    data = jpeg[:2] + b"\xff\xe1" + struct.pack(">H", len(turned) + 2) + turned + jpeg[2:]
    assert cv2.imdecode(np.frombuffer(data, np.uint8), cv2.IMREAD_COLOR).shape == (10, 6, 3)
    assert image_from_message(SimpleNamespace(format="jpeg", data=data)).shape == (6, 10, 3)


def test_a_vast_picture_is_refused_by_its_header():
    jpeg = (
        encode_jpeg(BGR, 95).tobytes().replace(*(struct.pack(">BHH", 8, h, 10) for h in (6, 30000)))
    )
    png = cv2.imencode(".png", BGR)[1].tobytes()[:16] + struct.pack(">II", 10, 30000)
    for data in (jpeg[:300], png):
        with pytest.raises(InputError, match="10 × 30000 px"):
            image_from_message(SimpleNamespace(format="", data=data))


def test_any_message_gives_a_picture_of_its_size_or_is_refused():
    rng, pictures = random.Random(0), 0
    encodings = ["bgr8", "rgba16", "mono16", "bayer_grbg8", "bayer_rggb16", "yuyv", "8UC4", ""]
    for _ in range(3000):
        height, width = (rng.choice([0, 1, 2, 3, 4, 6, 2**32 - 1]) for _ in range(2))
        message = SimpleNamespace(
            height=height,
            width=width,
            encoding=rng.choice([*encodings, "nv12", "nv21", "nv24"]),
            is_bigendian=rng.randrange(3),
            step=rng.choice([rng.randrange(50), 2**32 - 1]),
            data=rng.randbytes(rng.randrange(400)),
        )
        with suppress(InputError):
            image = image_from_message(message)
            assert (image.shape, image.dtype) == ((height, width, 3), np.uint8)
            assert image.flags.c_contiguous
            pictures += 1
    assert pictures > 100


@pytest.mark.parametrize("suffix", [".jpg", ".png"])
def test_any_damage_to_a_compressed_image_gives_a_picture_or_is_refused(suffix):
    rng, sound, refused = random.Random(0), cv2.imencode(suffix, BGR)[1].tobytes(), 0
    for _ in range(300):
        data = bytearray(sound[: rng.choice([len(sound), rng.randrange(1, len(sound))])])
        data[rng.randrange(len(data))] = rng.randrange(256)
        try:
            assert image_from_message(SimpleNamespace(format="", data=data)).shape[2] == 3
        except InputError:
            refused += 1
    assert refused > 100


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
        (raw(GREY, "nv21"), "60 bytes"),
        (raw(BGR[:, :9, :2], "yuyv"), "send an even size"),
        (SimpleNamespace(**{**vars(raw(BGR, "bgr8")), "width": 2**31}), "between 2 and 8192"),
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
