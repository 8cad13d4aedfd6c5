"""From video packets to the newest picture, with as little work as H.264 allows."""

from collections.abc import Sequence
from dataclasses import dataclass

import av
import cv2
import numpy as np

from headwise.ardrone.pave import COUNTER_PERIOD, H264, MAX_SIDE, FrameType, VideoPacket
from headwise.arrays import Image


@dataclass(frozen=True)
class DecodedFrame:
    """A picture still in YUV, so that one which nobody takes is never converted."""

    packet: VideoPacket
    yuv: av.VideoFrame

    def to_bgr(self) -> Image:
        width, height = self.packet.display_size
        padded = cv2.cvtColor(self.yuv.to_ndarray(), cv2.COLOR_YUV2BGR_I420)
        return np.ascontiguousarray(padded[:height, :width])


@dataclass
class FrameCount:
    decoded: int = 0
    skipped: int = 0
    undecodable: int = 0


class Decoder:
    """Decodes one connection's stream; it never builds on a missing or broken picture."""

    def __init__(self, count: FrameCount | None = None) -> None:
        self.count = count or FrameCount()
        self._expected_number: int | None = None
        self._codec = _open_codec()

    def newest(self, packets: Sequence[VideoPacket]) -> DecodedFrame | None:
        """The last sound picture of `packets`. Whatever precedes their last keyframe is skipped."""
        start = max((i for i, packet in enumerate(packets) if packet.is_keyframe), default=0)
        self.count.skipped += start
        newest = None
        for packet in packets[start:]:
            if not packet.is_keyframe and packet.frame_number != self._expected_number:
                self.count.skipped += 1
            elif frame := self._decode(packet):
                self.count.decoded += 1
                self._expected_number = (packet.frame_number + 1) % COUNTER_PERIOD
                newest = frame
            else:
                self.count.undecodable += 1
                self._expected_number = None
        return newest

    def _decode(self, packet: VideoPacket) -> DecodedFrame | None:
        if packet.codec != H264:
            return None
        if packet.frame_type == FrameType.IDR:
            self._codec = _open_codec()  # a damaged parameter set would outlive the keyframe
        # Let FFmpeg own the buffer: its parser reads into padding that `bytes` lacks.
        compressed = av.Packet(len(packet.payload))
        compressed.update(packet.payload)
        compressed.pts = packet.frame_number
        try:
            frames = self._codec.decode(compressed)
        except av.FFmpegError:
            return None
        if not frames or frames[-1].pts != packet.frame_number:
            return None
        yuv, (width, height) = frames[-1], packet.display_size
        fits = yuv.width >= width and yuv.height >= height and yuv.format.name == "yuv420p"
        return DecodedFrame(packet, yuv) if fits and not yuv.is_corrupt else None


def _open_codec() -> "av.VideoCodecContext":
    codec = av.CodecContext.create("h264", "r")
    codec.thread_count = 1  # each further thread holds back a picture
    codec.options = {
        "flags": "low_delay",
        "err_detect": "explode",  # fail instead of painting over damage
        "max_pixels": str(MAX_SIDE**2),
    }
    return codec
