"""A USB or network camera as a source of its newest picture."""

import threading
import time
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import av
import numpy as np

from headwise.arrays import Image
from headwise.formats.stream_file import StreamSource
from headwise.geometry.camera import MAX_SIDE_PX
from headwise.mailbox import Mailbox

_OPEN_TIMEOUT_S, _READ_TIMEOUT_S, _RECONNECT_PAUSE_S = 5.0, 3.0, 0.5
_MOST_WAITING_PACKETS = 15  # beyond these, decoding gives up until the next keyframe
_NO_BUFFERING = {"probesize": "32", "analyzeduration": "1", "fpsprobesize": "0"}


@dataclass(frozen=True)
class StreamPicture:
    """Still as it was decoded, so that one which nobody uses is never converted."""

    arrival_ns: int
    frame: av.VideoFrame

    def to_bgr(self) -> Image:
        return np.ascontiguousarray(self.frame.to_ndarray(format="bgr24"), np.uint8)


class CameraStream:
    """Reconnects by itself until stopped. `failure` says why there are no pictures, if it knows.

    One thread reads and stamps packets and another decodes them, so that slow decoding drops
    pictures instead of hiding ever older ones in the socket. `on_picture` runs on the second.
    """

    def __init__(
        self, source: StreamSource, on_picture: Callable[[], object] | None = None
    ) -> None:
        self.failure = "not connected yet"
        self.connections = self.decoded = self.skipped = self.undecodable = 0
        self._source = source
        self._pictures: Mailbox[StreamPicture] = Mailbox(on_picture)
        self._packets: deque[tuple[Any, av.Packet, int]] = deque()
        self._news, self._stopping = threading.Condition(), threading.Event()
        self._decoder = threading.Thread(target=self._decode, daemon=True)

    def __enter__(self) -> "CameraStream":
        threading.Thread(target=self._read, daemon=True).start()
        self._decoder.start()
        return self

    def __exit__(self, *_: object) -> None:
        """No callback runs after this. The reader is left to time out, as nothing can wake it."""
        with self._news:
            self._stopping.set()
            self._news.notify()
        self._decoder.join()

    def take(self, timeout_s: float = 0.0) -> StreamPicture | None:
        """The newest picture not yet taken."""
        return self._pictures.take(timeout_s)

    def _read(self) -> None:
        while not self._stopping.is_set():
            try:
                with _open(self._source) as container:
                    self._read_packets(container)
            except av.ExitError:
                self.failure = "it does not answer"
            except (av.FFmpegError, OSError) as error:
                self.failure = str(error.strerror)  # the whole message would quote the address
            except ValueError:
                self.failure = "PyAV cannot open this kind of source here; USB needs Linux"
            self._stopping.wait(_RECONNECT_PAUSE_S)

    def _read_packets(self, container: Any) -> None:
        if not container.streams.video or not (codec := container.streams.video[0].codec_context):
            self.failure = "it sends no video in a known encoding"
            return
        codec.thread_count = 1  # each further thread holds back a picture
        codec.options = {"max_pixels": str(MAX_SIDE_PX**2)}
        self.connections += 1
        needs_keyframe = True
        for packet in container.demux(video=0):
            if self._stopping.is_set() or not packet.size:
                break
            with self._news:
                is_key = packet.is_keyframe or codec.codec.intra_only
                if is_key or len(self._packets) >= _MOST_WAITING_PACKETS:
                    self.skipped += len(self._packets)
                    self._packets.clear()
                    needs_keyframe = not is_key
                self.failure = "waiting for a keyframe" if needs_keyframe else ""
                if needs_keyframe:
                    self.skipped += 1
                else:
                    self._packets.append((codec, packet, time.time_ns()))
                    self._news.notify()
        self.failure = "the camera ended its stream"

    def _decode(self) -> None:
        while True:
            with self._news:
                self._news.wait_for(lambda: self._packets or self._stopping.is_set())
                if self._stopping.is_set():
                    return
                codec, packet, arrival_ns = self._packets.popleft()
            try:
                frames = codec.decode(packet)
            except av.FFmpegError:
                self.undecodable += 1
                continue
            if frames:
                self.decoded += 1
                self._pictures.put(StreamPicture(arrival_ns, frames[-1]))


def _open(source: StreamSource) -> Any:
    """The format is fixed, so that no answer can be a playlist which names other addresses."""
    if not source.scheme:
        asked = {
            "video_size": source.size,
            "framerate": source.rate,
            "input_format": source.encoding,
        }
        kind, options = "v4l2", {name: value for name, value in asked.items() if value}
    elif source.scheme.startswith("rtsp"):
        kind, options = "rtsp", {"rtsp_transport": "tcp", "allowed_media_types": "video"}
    else:
        kind, options = "mpjpeg", {}
    return av.open(
        source.source,
        format=kind,
        container_options=options | _NO_BUFFERING,
        timeout=(_OPEN_TIMEOUT_S, _READ_TIMEOUT_S),
    )
