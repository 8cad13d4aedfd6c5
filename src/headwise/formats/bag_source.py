"""The image topics of a bag as camera streams, timed by their header stamps."""

import logging
import math
from collections import Counter
from collections.abc import Generator, Mapping, Sequence
from contextlib import closing
from dataclasses import replace
from itertools import pairwise
from pathlib import Path
from types import SimpleNamespace
from typing import Any

from headwise.errors import InputError
from headwise.formats.bag import Bag
from headwise.formats.bag_topics import CHOOSE, camera_topics, info_topic, is_rectified, listed
from headwise.formats.camera_info import camera_from_info, is_calibrated
from headwise.formats.images import camera_info_fields, header_stamp_ns, image_from_message
from headwise.formats.sources import EVERYTHING, Selection, Stream
from headwise.geometry.camera import Camera
from headwise.geometry.camera_names import find_camera
from headwise.records import NANOSECONDS, Frame

_IMAGE_KINDS = ("sensor_msgs/msg/Image", "sensor_msgs/msg/CompressedImage")
_INFO_KIND = "sensor_msgs/msg/CameraInfo"
_DEPTH_ENCODINGS = ("16UC1", "32FC1")  # REP-118
_SURVEYED_MESSAGES = 10
_ASSUMED_FRAME_RATE = 30.0  # of a stream too short to show its own

_log = logging.getLogger(__name__)


class BagSource:
    """A bag's cameras. `cameras` only helps to tell which part of a topic is a camera's name.

    By stream, `topics` has its image topic, and `optical_frames` its tf frame.
    """

    def __init__(
        self, path: Path, cameras: Sequence[Camera] = (), selection: Selection = EVERYTHING
    ) -> None:
        self.bag, self._selection = Bag(path), selection
        self._share = selection.share_of((self.bag.end_ns - self.bag.start_ns) / NANOSECONDS)
        images = [name for name, topic in self.bag.topics.items() if topic.kind in _IMAGE_KINDS]
        infos = [name for name, topic in self.bag.topics.items() if topic.kind == _INFO_KIND]
        self.topics = camera_topics(images, cameras, infos, selection.topics)
        self.streams: dict[str, Stream] = {}
        self.optical_frames: dict[str, str] = {}
        self.skipped: Counter[str] = Counter()
        self._infos: dict[str, Any] = {}
        self._unstamped: set[str] = set()

        beside = {name: info_topic(topic, infos) for name, topic in self.topics.items()}
        wanted = {*self.topics.values(), *filter(None, beside.values())}
        first = self.bag.first_messages(wanted, _SURVEYED_MESSAGES)
        for name, topic in self.topics.items():
            is_named = bool(selection.topics or find_camera(name, cameras))
            if first[topic] and (is_named or not _is_depth(first[topic][0][1])):
                told = [info for _, info in first.get(beside[name] or "", [])]
                self._survey(name, first[topic], told)
        if not self.streams:
            raise self._no_cameras(images)

    def lens(self, stream: str) -> Camera | None:
        """What the stream's `camera_info` says, if it has a calibrated one."""
        info = self._infos.get(stream)
        if info is None or not is_calibrated(info):
            return None
        return camera_from_info(info, stream, is_rectified(self.topics[stream]))

    def as_recorded(self, stream: str, camera: Camera) -> Camera:
        info, topic = self._infos.get(stream), self.topics[stream]
        if is_rectified(topic) and (camera.distortion.any() or camera.fisheye):
            if (lens := self.lens(stream)) is None:
                _log.warning(
                    "%s is rectified, but has no camera_info; assuming that it keeps the matrix "
                    "of the calibration",
                    topic,
                )
                return replace(camera, distortion=0 * camera.distortion, fisheye=False)
        elif info and (info.width, info.height) == (camera.width, camera.height) and info.roi.width:
            region = {"roi": info.roi, "binning_x": info.binning_x, "binning_y": info.binning_y}
            lens = camera_from_info(SimpleNamespace(**camera_info_fields(camera), **region), stream)
        else:
            return camera
        pose = {name: lens.rotation @ getattr(camera, name) for name in ("rotation", "translation")}
        return replace(lens, name=camera.name, **pose)

    def read(
        self, camera_names: Mapping[str, str], start_s: float = 0.0
    ) -> Generator[Frame, None, None]:
        cameras = {self.topics[stream]: camera for stream, camera in camera_names.items()}
        skipped = self.skipped = Counter()
        causes = {}
        span_ns = self._selection.span_ns(self.bag.start_ns, start_s)
        with closing(self.bag.messages(cameras, *span_ns)) as messages:
            for topic, received_ns, message in messages:
                try:
                    image = image_from_message(message)
                except InputError as error:
                    skipped[cameras[topic]] += 1
                    causes[topic] = error
                    continue
                stamp_ns = received_ns if topic in self._unstamped else header_stamp_ns(message)
                yield Frame(cameras[topic], stamp_ns, image)
        for topic, cause in causes.items():
            _log.warning("skipped %d image(s) of %s: %s", skipped[cameras[topic]], topic, cause)
        skipped.update({cameras[t]: n for t, n in self.bag.garbled.items() if t in cameras})

    def _survey(self, name: str, first: Sequence[tuple[int, Any]], infos: Sequence[Any]) -> None:
        topic, messages = self.topics[name], [message for _, message in first]
        height, width = _first_size(topic, messages)
        stamps_ns = list(map(header_stamp_ns, messages))
        if len(first) > 1 and len(set(stamps_ns)) == 1:
            _log.warning("%s has no header stamps; using the times of recording", topic)
            self._unstamped.add(topic)
            stamps_ns = [received_ns for received_ns, _ in first]
        steps_ns = sorted(b - a for a, b in pairwise(stamps_ns) if b > a)
        rate = NANOSECONDS / steps_ns[len(steps_ns) // 2] if steps_ns else _ASSUMED_FRAME_RATE
        count = math.ceil(self._share * self.bag.topics[topic].count)
        self.streams[name] = Stream(width, height, count, rate)
        if infos:  # some drivers send blank ones among the true
            self._infos[name] = next(filter(is_calibrated, infos), infos[0])
        described = [self._infos[name]] if infos else []
        frames = (message.header.frame_id for message in (*described, *messages))
        self.optical_frames[name] = next(filter(None, frames), "")

    def _no_cameras(self, images: Sequence[str]) -> InputError:
        if self.topics and not images[len(self.topics) :]:
            return InputError(
                f"cannot read bag {self.bag.path}: there is no readable picture on "
                f"{listed(self.topics.values())}; copy or record it again"
            )
        remedy = CHOOSE if images else "record NAME/image_raw or NAME/image_raw/compressed"
        return InputError(
            f"bag {self.bag.path} has no camera's images among "
            f"{listed(images or self.bag.topics)}; {remedy}"
        )


def _is_depth(message: Any) -> bool:
    return getattr(message, "encoding", "") in _DEPTH_ENCODINGS


def _first_size(topic: str, messages: Sequence[Any]) -> tuple[int, ...]:
    for message in messages:
        try:
            return image_from_message(message).shape[:2]
        except InputError as error:
            fault = error
    raise InputError(f"{topic}: {fault}")
