"""Writing H.264 video that browsers play."""

from collections.abc import Iterator
from contextlib import contextmanager
from fractions import Fraction
from pathlib import Path
from typing import Any

import av
import numpy as np

from headwise.arrays import Image
from headwise.atomic import atomic_path

_ENCODER_OPTIONS = {"preset": "veryfast", "crf": "21"}
_SMPTE170M = 6  # FFmpeg converts with this matrix; untagged, players assume another for HD


class VideoWriter:
    """Takes images of one size, at a constant rate."""

    def __init__(self, container: Any, frame_rate: float) -> None:
        rate = Fraction(frame_rate).limit_denominator(1001)
        self._container = container
        self._video = container.add_stream("libx264", rate=rate, options=_ENCODER_OPTIONS)
        self._count = 0

    def write(self, image: Image) -> None:
        height, width = image.shape[:2]
        if height % 2 or width % 2:  # 4:2:0 chroma, which browsers need, comes in 2 × 2 blocks
            image = np.pad(image, ((0, height % 2), (0, width % 2), (0, 0)), mode="edge")
        if not self._count:
            encoder = self._video.codec_context
            encoder.height, encoder.width = image.shape[:2]
            encoder.pix_fmt, encoder.colorspace = "yuv420p", _SMPTE170M
        picture = av.VideoFrame.from_ndarray(image, format="bgr24")
        picture.pts = self._count
        self._container.mux(self._video.encode(picture))
        self._count += 1

    def finish(self) -> None:
        """Write the frames that the encoder still holds."""
        if not self._count:
            raise ValueError("a video needs at least one image")
        self._container.mux(self._video.encode(None))


@contextmanager
def write_video(path: Path, frame_rate: float) -> Iterator[VideoWriter]:
    """An `.mp4` file, which appears only if the block succeeds."""
    index_first = {"movflags": "+faststart"}
    with (
        atomic_path(path) as draft,
        av.open(str(draft.absolute()), "w", format="mp4", options=index_first) as container,
    ):
        writer = VideoWriter(container, frame_rate)
        yield writer
        writer.finish()
