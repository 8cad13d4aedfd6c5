"""Image and `CameraInfo` messages, from rclpy or rosbags alike: only their fields are used."""

from types import SimpleNamespace
from typing import Any

import cv2
import numpy as np
from rosbags.image import ImageError, image_to_cvimage
from rosbags.image.image import to_cvtype

from headwise.arrays import Image
from headwise.errors import InputError
from headwise.formats.lens_models import is_fisheye, lens_model
from headwise.geometry.camera import Camera
from headwise.records import NANOSECONDS

JPEG_FORMAT = "bgr8; jpeg compressed bgr8"
_UNNAMED_COLOURS = {"8UC1": "mono8", "8UC3": "bgr8", "8UC4": "bgra8"}


def header_stamp_ns(message: Any) -> int:
    """When a message's image was taken."""
    return int(message.header.stamp.sec) * NANOSECONDS + int(message.header.stamp.nanosec)


def image_from_message(message: Any) -> Image:
    """An `Image` or `CompressedImage` as BGR. Unpadded bgr8 shares the message's memory."""
    data = np.frombuffer(message.data, np.uint8)
    return _decompress(data, message.format) if hasattr(message, "format") else _raw(data, message)


def _decompress(data: np.ndarray, described_as: str) -> Image:
    # rosbags-image would leave a grey JPEG with one channel.
    flags = cv2.IMREAD_COLOR | cv2.IMREAD_IGNORE_ORIENTATION
    try:
        image = cv2.imdecode(data, flags)
    except cv2.error:  # no bytes, or a size beyond OpenCV's limit
        image = None
    if image is None:
        raise InputError(
            f"a compressed image of format {described_as!r} cannot be decoded; send JPEG or PNG"
        )
    return image


def _raw(data: np.ndarray, message: Any) -> Image:
    width, height, step = message.width, message.height, message.step
    encoding = _UNNAMED_COLOURS.get(message.encoding, message.encoding)
    unsupported = InputError(
        f"a {width} × {height} image of encoding {message.encoding!r} is not supported; "
        "send RGB, BGR, mono, Bayer or YUV 4:2:2"
    )
    try:
        _, _, element, channels = to_cvtype(encoding)
        row_bytes = width * channels * np.dtype(element).itemsize
        if not 0 < row_bytes <= step or not 0 < height * step <= len(data):
            raise InputError(
                f"a {width} × {height} {message.encoding} image with step {step} cannot be in "
                f"{len(data)} bytes; check the camera's driver"
            )
        rows = data[: height * step].reshape(height, step)[:, :row_bytes]
        packed: Any = SimpleNamespace(
            width=width,
            height=height,
            encoding=encoding,
            is_bigendian=bool(message.is_bigendian),
            data=np.ascontiguousarray(rows),
        )
        image: Image = image_to_cvimage(packed, "bgr8")
    except (ImageError, cv2.error) as error:
        raise unsupported from error
    if image.shape != (height, width, 3):  # planar YUV, whose chroma planes `step` leaves out
        raise unsupported
    return image


def encode_jpeg(image: Image, quality: int) -> np.ndarray:
    """The `data` of a `CompressedImage` whose `format` is `JPEG_FORMAT`."""
    return cv2.imencode(".jpg", image, (cv2.IMWRITE_JPEG_QUALITY, int(quality)))[1].ravel()


def camera_from_info(info: Any, name: str) -> Camera:
    """The lens of a `CameraInfo`'s raw images, after its region of interest and binning."""
    matrix = np.array(info.k, dtype=float).reshape(3, 3)
    binning = np.array([info.binning_x or 1, info.binning_y or 1])
    matrix[:2, 2] -= info.roi.x_offset, info.roi.y_offset
    matrix[:2] /= binning[:, None]
    size = np.array([info.roi.width or info.width, info.roi.height or info.height]) // binning
    fisheye = is_fisheye(info.distortion_model, name)
    return Camera(name, int(size[0]), int(size[1]), matrix, np.array(info.d), fisheye=fisheye)


def camera_info_fields(camera: Camera) -> dict[str, Any]:
    """Keyword arguments of a `CameraInfo`, less its header, binning and region of interest."""
    model, coefficients = lens_model(camera)
    return {
        "width": int(camera.width),
        "height": int(camera.height),
        "distortion_model": model,
        "d": coefficients,
        "k": camera.matrix.ravel().tolist(),
        "r": np.eye(3).ravel().tolist(),
        "p": np.column_stack([camera.matrix, np.zeros(3)]).ravel().tolist(),
    }
