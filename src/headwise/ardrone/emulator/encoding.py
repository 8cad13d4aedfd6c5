"""Compresses images or a video file into a clip, as a drone's encoder would."""

from collections.abc import Iterable
from dataclasses import astuple
from fractions import Fraction
from pathlib import Path

import av
import cv2
import numpy as np

from headwise.ardrone.emulator.clip import Clip
from headwise.ardrone.navdata import Motion
from headwise.ardrone.pave import RESOLUTIONS, Size
from headwise.arrays import Image
from headwise.errors import InputError

_KEYFRAME_PERIOD = 0.5  # s, as captured
_MAX_KBIT_PER_S = 4000
_MAX_MOTION = 1e6  # m, m/s or rad: fits the wire's 32-bit fields


def encode_images(
    images: Iterable[Image], fps: float = 30.0, motions: Iterable[Motion] | None = None
) -> Clip:
    """Images are read one by one, and scaled to fit 16:9. `motions` has one entry for each."""
    if not 2 <= fps <= 120:
        raise InputError(f"the clip has {fps} pictures a second; choose a rate from 2 to 120")
    interval = round(fps * _KEYFRAME_PERIOD)
    encoders = {name: _open_encoder(size, fps, interval) for name, size in RESOLUTIONS.items()}
    payloads: dict[str, list[bytes]] = {name: [] for name in RESOLUTIONS}
    count = 0
    for count, image in enumerate(images, start=1):
        _check_image(image, count)
        for name, encoder in encoders.items():
            frame = av.VideoFrame.from_ndarray(_letterbox(image, RESOLUTIONS[name]), "bgr24")
            frame.pts = count
            payloads[name].append(b"".join(map(bytes, encoder.encode(frame))))
    if not count:
        raise InputError("the clip has no pictures; give at least one")
    return Clip(float(fps), interval, payloads, _checked_motions(motions, count))


def encode_video(path: Path, motions: Iterable[Motion] | None = None) -> Clip:
    """The clip plays at the file's average rate."""
    try:
        with av.open(str(path.absolute())) as file:  # absolute, so never taken for a URL
            stream = file.streams.video[0]
            images = (frame.to_ndarray(format="bgr24") for frame in file.decode(stream))
            pictures = (image.astype(np.uint8, copy=False) for image in images)
            return encode_images(pictures, float(stream.average_rate or 30), motions)
    except (av.FFmpegError, IndexError) as error:
        raise InputError(f"cannot read video from {path}; check the path and the file") from error


def _open_encoder(size: Size, fps: float, keyframe_interval: int) -> "av.VideoCodecContext":
    encoder = av.CodecContext.create("libx264", "w")
    encoder.width, encoder.height = size
    encoder.pix_fmt = "yuv420p"
    encoder.framerate = Fraction(fps).limit_denominator(1001)
    encoder.time_base = 1 / encoder.framerate
    encoder.thread_count = 1
    encoder.options = {
        "profile": "baseline",
        "preset": "superfast",
        "tune": "zerolatency",  # one packet out for each picture in
        "crf": "20",
        "x264-params": f"keyint={keyframe_interval}:scenecut=0"
        f":vbv-maxrate={_MAX_KBIT_PER_S}:vbv-bufsize={_MAX_KBIT_PER_S}",
    }
    return encoder


def _check_image(image: Image, number: int) -> None:
    is_array = isinstance(image, np.ndarray)
    if not (is_array and image.dtype == np.uint8 and image.shape[2:] == (3,) and image.size):
        raise InputError(f"picture {number} is not 8-bit BGR; give height × width × 3 of uint8")


def _letterbox(image: Image, size: Size) -> Image:
    height, width = image.shape[:2]
    scale = min(size[0] / width, size[1] / height)
    width, height = max(round(width * scale), 1), max(round(height * scale), 1)
    left, top = (size[0] - width) // 2, (size[1] - height) // 2
    method = cv2.INTER_AREA if scale < 1 else cv2.INTER_LINEAR
    scaled = cv2.resize(image, (width, height), interpolation=method)
    borders = top, size[1] - height - top, left, size[0] - width - left
    return cv2.copyMakeBorder(scaled, *borders, cv2.BORDER_CONSTANT)


def _checked_motions(motions: Iterable[Motion] | None, count: int) -> list[Motion]:
    listed = [Motion()] * count if motions is None else list(motions)
    if len(listed) != count:
        raise InputError(f"{len(listed)} motions for {count} pictures; give one for each picture")
    if not (np.abs([astuple(motion) for motion in listed]) < _MAX_MOTION).all():
        raise InputError("a motion is huge or not finite; give radians, metres and m/s")
    return listed
