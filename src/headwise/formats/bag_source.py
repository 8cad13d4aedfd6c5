"""The image topics of a bag as camera streams, timed by their header stamps."""

import logging
from collections import Counter
from collections.abc import Generator, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from itertools import islice, pairwise
from pathlib import Path
from typing import Any

from rosbags.highlevel import AnyReader
from rosbags.typesys import Stores, get_typestore

from headwise.errors import InputError
from headwise.formats.bag_topics import camera_topics
from headwise.formats.images import header_stamp_ns, image_from_message
from headwise.formats.sources import Stream
from headwise.geometry.camera import Camera
from headwise.records import NANOSECONDS, Frame

_BAG_SUFFIXES = (".bag", ".db3", ".mcap")
_IMAGE_TYPES = ("sensor_msgs/msg/Image", "sensor_msgs/msg/CompressedImage")
_SURVEYED_MESSAGES = 10
_ASSUMED_FRAME_RATE = 30.0  # of a stream too short to show its own

_log = logging.getLogger(__name__)


def is_bag(path: Path) -> bool:
    """Whether a path is a bag's folder, or a bag in one file."""
    return (path / "metadata.yaml").is_file() if path.is_dir() else path.suffix in _BAG_SUFFIXES


@contextmanager
def open_bag(path: Path) -> Iterator[AnyReader]:
    """A reader, whose failures during the block become `InputError`."""
    try:
        # Humble's bags hold no message definitions.
        with AnyReader([path], default_typestore=get_typestore(Stores.ROS2_HUMBLE)) as bag:
            yield bag
    except InputError:
        raise
    except Exception as error:  # SQLite, zstd and LZ4 errors all pass through rosbags as they are
        raise _unreadable(path, " ".join(str(error).split()).rstrip(".")) from error


def _unreadable(path: Path, cause: str) -> InputError:
    return InputError(f"cannot read bag {path}: {cause}; copy or record it again")


class BagSource:
    """A bag's cameras. `cameras` only helps to tell which part of a topic is a camera's name."""

    def __init__(self, path: Path, cameras: Sequence[Camera] = ()) -> None:
        self._path = path
        self._unstamped: set[str] = set()
        with open_bag(self._path) as bag:
            images = [
                topic
                for topic, info in bag.topics.items()
                if info.msgtype in _IMAGE_TYPES and info.msgcount
            ]
            self._topics = camera_topics(images, cameras)
            if not self._topics:
                listed = ", ".join(bag.topics) or "its topics"
                raise InputError(
                    f"bag {path} has no camera's images among {listed}; "
                    "record NAME/image_raw or NAME/image_raw/compressed for each camera"
                )
            self.streams = {name: self._survey(bag, topic) for name, topic in self._topics.items()}

    def read(self, camera_names: Mapping[str, str]) -> Generator[Frame, None, None]:
        cameras = {self._topics[stream]: camera for stream, camera in camera_names.items()}
        skipped: Counter[str] = Counter()
        causes = {}
        count = 0
        with open_bag(self._path) as bag, closing(bag_messages(bag, list(cameras))) as messages:
            for topic, received_ns, message in messages:
                count += 1
                try:
                    image = image_from_message(message)
                except InputError as error:
                    skipped[topic] += 1
                    causes[topic] = error
                    continue
                stamp_ns = received_ns if topic in self._unstamped else header_stamp_ns(message)
                yield Frame(cameras[topic], stamp_ns, image)
        promised = sum(self.streams[stream].frame_count for stream in camera_names)
        if count < promised:
            raise _unreadable(self._path, f"it is cut short at {count} of {promised} images")
        for topic, cause in causes.items():
            _log.warning("skipped %d image(s) of %s: %s", skipped[topic], topic, cause)

    def _survey(self, bag: AnyReader, topic: str) -> Stream:
        with closing(bag_messages(bag, [topic])) as messages:
            first = list(islice(messages, _SURVEYED_MESSAGES))
        if not first:
            raise _unreadable(self._path, f"the images of {topic} are missing")
        height, width = _first_size(topic, [message for _, _, message in first])
        stamps_ns = [header_stamp_ns(message) for _, _, message in first]
        if len(first) > 1 and len(set(stamps_ns)) == 1:
            _log.warning("%s has no header stamps; using the times of recording", topic)
            self._unstamped.add(topic)
            stamps_ns = [received_ns for _, received_ns, _ in first]
        steps_ns = sorted(b - a for a, b in pairwise(stamps_ns) if b > a)
        rate = NANOSECONDS / steps_ns[len(steps_ns) // 2] if steps_ns else _ASSUMED_FRAME_RATE
        count = bag.topics[topic].msgcount
        return Stream(width, height, count, count / rate)


def bag_messages(
    bag: AnyReader, topics: Sequence[str]
) -> Generator[tuple[str, int, Any], None, None]:
    """Topic, time of recording and message, in the bag's order."""
    connections = [connection for connection in bag.connections if connection.topic in topics]
    for connection, received_ns, data in bag.messages(connections):
        yield connection.topic, received_ns, bag.deserialize(data, connection.msgtype)


def _first_size(topic: str, messages: Sequence[Any]) -> tuple[int, ...]:
    for message in messages:
        try:
            return image_from_message(message).shape[:2]
        except InputError as error:
            fault = error
    raise InputError(f"{topic}: {fault}")
