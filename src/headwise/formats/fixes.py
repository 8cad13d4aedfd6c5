"""Drones' attitudes and poses, from messages of rclpy or rosbags alike, and from bags."""

import logging
from collections import Counter
from collections.abc import Generator, Sequence
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from headwise.errors import InputError
from headwise.face.swarm_tables import Fix
from headwise.formats.bag import Bag, is_bag
from headwise.formats.bag_topics import named_camera
from headwise.formats.images import header_stamp_ns
from headwise.formats.sources import EVERYTHING, Selection
from headwise.geometry.camera import Camera
from headwise.geometry.quaternions import axes_of
from headwise.records import NANOSECONDS

_TYPES = {"imu": "sensor_msgs/msg/Imu", "pose": "geometry_msgs/msg/PoseStamped"}
_FARTHEST_M = 1e5  # beyond this, the tables' 32-bit positions are coarser than a centimetre
_MARGIN_NS = NANOSECONDS  # so that the first and last pictures have a fix on both sides

_log = logging.getLogger(__name__)


def fix_from_message(drone: str, message: Any) -> Fix:
    """From an `Imu` or a `PoseStamped`."""
    position = None
    if pose := getattr(message, "pose", None):
        position = np.array([pose.position.x, pose.position.y, pose.position.z])
        if not np.all(np.abs(position) < _FARTHEST_M):
            raise InputError(f"a position of {drone} is huge or not finite; use a local frame")
    elif message.orientation_covariance[0] < 0:
        raise InputError(f"the IMU of {drone} gives no orientation; pass it through a filter")
    turn = (pose or message).orientation
    quaternion = np.array([turn.x, turn.y, turn.z, turn.w])
    if not abs(np.linalg.norm(quaternion) - 1) < 0.1:
        raise InputError(f"an orientation of {drone} is no unit quaternion; check its publisher")
    axes = axes_of(quaternion.tolist())
    return Fix(drone, header_stamp_ns(message), axes, position)


def read_fixes(
    footage: Path, cameras: Sequence[Camera], selection: Selection = EVERYTHING
) -> Generator[Fix, None, None]:
    """A bag's `NAME/imu` and `NAME/pose`, in the order of recording. Videos have none."""
    if not is_bag(footage):
        return
    bag, skipped = Bag(footage), Counter[str]()
    drones = _drones_by_topic(bag, cameras)
    start_ns, end_ns = selection.span_ns(bag.start_ns)
    try:
        with closing(bag.messages(drones, start_ns - _MARGIN_NS, end_ns + _MARGIN_NS)) as messages:
            for topic, received_ns, message in messages:
                try:
                    fix = fix_from_message(drones[topic], message)
                except InputError as error:
                    skipped[str(error)] += 1
                else:
                    yield fix if fix.stamp_ns else replace(fix, stamp_ns=received_ns)
    finally:
        for cause, count in skipped.items():
            _log.warning("skipped %d message(s), as %s", count, cause)


def _drones_by_topic(bag: Bag, cameras: Sequence[Camera]) -> dict[str, str]:
    namespaces = {}
    for topic, info in bag.topics.items():
        *namespace, leaf = topic.strip("/").split("/")
        if leaf in _TYPES and info.kind == _TYPES[leaf]:
            namespaces[topic] = tuple(namespace)
    # As with images, a lone drone and a lone camera match whatever their names.
    lone = cameras[0] if len(cameras) == len(set(namespaces.values())) == 1 else None
    matches = {t: named_camera(list(n), cameras) or lone for t, n in namespaces.items()}
    return {topic: camera.name for topic, camera in matches.items() if camera}
