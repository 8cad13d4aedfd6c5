"""Image messages, from rclpy or rosbags alike: only their fields are used."""

import struct
from typing import Any

import cv2
import numpy as np
from rosbags.image.image import ENCODINGMAP, convert_color

from headwise.arrays import Image
from headwise.errors import InputError
from headwise.formats.lens_models import lens_model
from headwise.geometry.camera import MAX_SIDE_PX, Camera
from headwise.records import NANOSECONDS

JPEG_FORMAT = "bgr8; jpeg compressed bgr8"
_UNNAMED = {
    f"{bits}UC{channels}": f"{colours}{bits}"
    for bits in (8, 16)
    for channels, colours in ((1, "mono"), (3, "bgr"), (4, "bgra"))
}
_PLANAR_HEIGHTS = {"nv12": 1.5, "nv21": 1.5, "nv24": 3}  # of the data, in steps for each row
_SENSOR_BITS = (10, 12, 14, 16)
_BT601 = np.array([[1.164, 2.018, 0], [1.164, -0.391, -0.813], [1.164, 0, 1.596]])  # YUV to BGR
_PNG_MAGIC = b"\x89PNG\r\n\x1a\n"
_JPEG_FRAME_MARKERS = set(range(0xC0, 0xD0)) - {0xC4, 0xC8, 0xCC}
_MAX_JPEG_SEGMENTS = 1000


def header_stamp_ns(message: Any) -> int:
    """When a message's image was taken."""
    return int(message.header.stamp.sec) * NANOSECONDS + int(message.header.stamp.nanosec)


def image_from_message(message: Any) -> Image:
    """An `Image` or `CompressedImage` as BGR. Unpadded bgr8 shares the message's memory."""
    data = np.frombuffer(message.data, np.uint8)
    if not hasattr(message, "format"):
        return _raw(data, message)
    what = f"a compressed image of format {message.format[:60]!r}"
    source_encoding = message.format.partition(";")[0].strip()
    image = decode_picture(data, what, cv2.IMREAD_IGNORE_ORIENTATION, source_encoding)
    if image is None:
        raise InputError(f"{what} cannot be decoded; send JPEG or PNG")
    return image


def decode_picture(data: np.ndarray, what: str, flags: int = 0, encoding: str = "") -> Image | None:
    """A picture file's bytes as BGR. A grey one is a mosaic if `encoding` names a Bayer pattern."""
    if size := _declared_size(data.data):
        check_size(*size, what)
    if _is_broken_png(data.data):
        return None
    try:
        pixels = cv2.imdecode(data, cv2.IMREAD_ANYCOLOR | cv2.IMREAD_ANYDEPTH | flags)
    except cv2.error:  # no bytes, or a size beyond OpenCV's limit
        return None
    if pixels is None or pixels.dtype not in (np.uint8, np.uint16):
        return None
    check_size(pixels.shape[1], pixels.shape[0], what)
    if pixels.ndim == 3:
        return _as_bgr(pixels, "bgr8")
    is_mosaic = encoding.startswith("bayer_") and encoding in ENCODINGMAP
    return _as_bgr(pixels, encoding if is_mosaic else "mono8")


def check_size(width: int, height: int, what: str) -> None:
    """Refuse a picture that no camera takes, before it claims any memory."""
    if not 2 <= min(width, height) <= max(width, height) <= MAX_SIDE_PX:
        raise InputError(
            f"{what} is {width} × {height} px; resize it to between 2 and {MAX_SIDE_PX} px a side"
        )


def _declared_size(data: memoryview) -> tuple[int, int] | None:
    """The width and height in the header of a PNG or a JPEG."""
    if data[:8] == _PNG_MAGIC and len(data) >= 24:
        return struct.unpack_from(">II", data, 16)
    place = 2 if data[:2] == b"\xff\xd8" else len(data)
    for _ in range(_MAX_JPEG_SEGMENTS):
        if place + 9 > len(data) or data[place] != 0xFF:
            break
        marker, length, height, width = struct.unpack_from(">xBHxHH", data, place)
        if marker in _JPEG_FRAME_MARKERS:
            return width, height
        place += 1 if marker == 0xFF else 2 + length  # markers may be padded with 0xFF
    return None


def _is_broken_png(data: memoryview) -> bool:
    """Whether a chunk runs past the end. OpenCV would first allocate its length, up to 2 GB."""
    place = len(_PNG_MAGIC) if data[:8] == _PNG_MAGIC else len(data)
    while place + 8 <= len(data):
        length, kind = struct.unpack_from(">I4s", data, place)
        if kind == b"IEND":
            return False
        if not kind.isalpha():
            return True
        place += 12 + length
    return place > len(data)


def _raw(data: np.ndarray, message: Any) -> Image:
    width, height, step = int(message.width), int(message.height), int(message.step)
    encoding = _UNNAMED.get(message.encoding, message.encoding.lower())
    if encoding not in ENCODINGMAP and encoding not in _PLANAR_HEIGHTS:
        raise InputError(
            f"an image of encoding {message.encoding[:60]!r} is not supported; "
            "send RGB, BGR, mono, Bayer or YUV"
        )
    check_size(width, height, f"a {encoding} image")
    bits, _, _, channels = (8, 0, 0, 1) if encoding in _PLANAR_HEIGHTS else ENCODINGMAP[encoding]
    row_bytes, lines = width * channels * bits // 8, int(height * _PLANAR_HEIGHTS.get(encoding, 1))
    if step < row_bytes or len(data) < lines * step:
        raise InputError(
            f"a {width} × {height} {message.encoding} image with step {step} cannot be in "
            f"{len(data)} bytes; check the camera's driver"
        )
    rows = data[: lines * step].reshape(lines, step)
    if encoding == "nv24":
        return _nv24_as_bgr(rows, width, height)
    if (channels == 2 and width % 2) or (lines > height and (width % 2 or height % 2)):
        raise InputError(f"a {encoding} image cannot be {width} × {height}; send an even size")
    pixels = np.ascontiguousarray(rows[:, :row_bytes])
    if bits == 16:
        pixels = pixels.view(">u2" if message.is_bigendian else "<u2").astype(np.uint16)
    return _as_bgr(pixels.reshape(lines, width, channels), encoding)


def _as_bgr(pixels: np.ndarray, encoding: str) -> Image:
    if pixels.dtype == np.uint16:
        # Drivers put 10, 12 and 14 bits into 16 without saying so, which would come out black.
        colours = pixels[..., :3] if pixels.ndim == 3 else pixels
        used = int(colours.max()).bit_length()
        pixels = (pixels >> next(bits for bits in _SENSOR_BITS if bits >= used) - 8).astype(
            np.uint8
        )
    image: Image = convert_color(pixels, encoding.replace("16", "8"), "bgr8")
    return image


def _nv24_as_bgr(rows: np.ndarray, width: int, height: int) -> Image:
    """OpenCV has no conversion for it. Rows of interleaved U and V are two steps long (V4L2)."""
    chroma = rows[height:].reshape(height, -1, 2)[:, :width]
    to_bgr = np.column_stack([_BT601, -_BT601 @ (16, 128, 128)])
    return cv2.transform(np.dstack([rows[:height, :width], chroma]), to_bgr)


def encode_jpeg(image: Image, quality: int) -> np.ndarray:
    """The `data` of a `CompressedImage` whose `format` is `JPEG_FORMAT`."""
    return cv2.imencode(".jpg", image, (cv2.IMWRITE_JPEG_QUALITY, int(quality)))[1].ravel()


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
