"""Bags in every layout that recorders leave, made without headwise's own writers."""

import sqlite3
from contextlib import closing

import numpy as np
import yaml
from footage import picture
from rosbags import rosbag1, rosbag2
from rosbags.rosbag2 import CompressionFormat, CompressionMode, StoragePlugin
from rosbags.typesys import Stores, get_types_from_msg, get_typestore

ROS2 = get_typestore(Stores.ROS2_HUMBLE)
ROS1 = get_typestore(Stores.ROS1_NOETIC)
ROS1.register(
    get_types_from_msg("geometry_msgs/TransformStamped[] transforms", "tf2_msgs/msg/TFMessage")
)
EPOCH_NS, PERIOD_NS = 1_700_000_000 * 10**9, 40_000_000


def new(types, kind, *fields):
    return types.types[kind.replace("/", "/msg/")](*fields)


def header(types, stamp_ns, frame_id=""):
    stamp = new(types, "builtin_interfaces/Time", *divmod(stamp_ns, 10**9))
    return new(types, "std_msgs/Header", *[0] * (types is ROS1), stamp, frame_id)


def image(types, stamp_ns, pixels, encoding="bgr8"):
    data, (height, width) = np.frombuffer(pixels.tobytes(), np.uint8), pixels.shape[:2]
    fields = (height, width, encoding, 0, len(data) // height, data)
    return new(types, "sensor_msgs/Image", header(types, stamp_ns), *fields)


def camera_info(types, frame_id, k, d=(), p=(0,) * 12, size=(64, 48), binning=0, roi=(0, 0, 0, 0)):
    """`roi` is x, y, height and width, as in the message."""
    matrices = (np.array(values, float) for values in (d, k, np.eye(3).ravel(), p))
    region = new(types, "sensor_msgs/RegionOfInterest", *roi, False)
    fields = (*size[::-1], "plumb_bob", *matrices, binning, binning, region)
    return new(types, "sensor_msgs/CameraInfo", header(types, EPOCH_NS, frame_id), *fields)


def tf(types, parent, child, position, quaternion=(0, 0, 0, 1)):
    shift = new(types, "geometry_msgs/Vector3", *position)
    turn = new(types, "geometry_msgs/Quaternion", *quaternion)
    fields = (
        header(types, EPOCH_NS, parent),
        child,
        new(types, "geometry_msgs/Transform", shift, turn),
    )
    return new(types, "tf2_msgs/TFMessage", [new(types, "geometry_msgs/TransformStamped", *fields)])


def footage(types, indices, topics=("/cam1/image_raw", "/cam2/image_raw")):
    """Tuples of topic, time of recording and message."""
    return [
        (topic, stamp_ns, image(types, stamp_ns, picture(index)))
        for index in indices
        for stamp_ns in [EPOCH_NS + index * PERIOD_NS]
        for topic in topics
    ]


def write_ros2(path, messages, storage="sqlite3", compression="none"):
    writer = rosbag2.Writer(path, version=9, storage_plugin=StoragePlugin[storage.upper()])
    writer.set_compression(CompressionMode[compression.upper()], CompressionFormat.ZSTD)
    return _write(writer, ROS2, ROS2.serialize_cdr, messages, path)


def write_ros1(path, messages, compression=None):
    writer = rosbag1.Writer(path)
    writer.chunk_threshold = 100_000
    if compression:
        writer.set_compression(writer.CompressionFormat[compression.upper()])
    return _write(writer, ROS1, ROS1.serialize_ros1, messages, path)


def _write(writer, types, serialize, messages, path):
    connections = {}
    with writer:
        for topic, received_ns, message in messages:
            kind = message.__msgtype__
            if topic not in connections:
                connections[topic] = writer.add_connection(topic, kind, typestore=types)
            writer.write(connections[topic], received_ns, serialize(message, kind))
    return path


def write_split(path, pieces, **options):
    """One folder, with a file for each list of messages, as `ros2 bag record -d` leaves it."""
    path.mkdir()
    listings = []
    for number, messages in enumerate(pieces):
        piece = write_ros2(path.with_name(f"take_{number}"), messages, **options)
        listing = yaml.safe_load((piece / "metadata.yaml").read_text())
        listings.append(facts := listing["rosbag2_bagfile_information"])
        (piece / facts["files"][0]["path"]).rename(path / facts["files"][0]["path"])
    whole = listings[0]
    for facts in listings[1:]:
        whole["files"] += facts["files"]
        whole["relative_file_paths"] += facts["relative_file_paths"]
        whole["topics_with_message_count"] += facts["topics_with_message_count"]
    whole["duration"]["nanoseconds"] = pieces[-1][-1][1] - pieces[0][0][1]
    (path / "metadata.yaml").write_text(yaml.safe_dump({"rosbag2_bagfile_information": whole}))
    return path


def as_humble(path):
    """Take from an sqlite3 bag all that came after Humble: above all, its type definitions."""
    listing = yaml.safe_load((path / "metadata.yaml").read_text())
    facts = listing["rosbag2_bagfile_information"]
    facts["version"] = 5
    del facts["custom_data"], facts["ros_distro"]
    for topic in facts["topics_with_message_count"]:
        topic["topic_metadata"]["offered_qos_profiles"] = "- history: 3\n  depth: 0"
        del topic["topic_metadata"]["type_description_hash"]
    (path / "metadata.yaml").write_text(yaml.safe_dump(listing))
    with closing(sqlite3.connect(next(path.glob("*.db3")))) as database:
        database.executescript(
            "DROP TABLE message_definitions; UPDATE schema SET schema_version = 3;"
            "ALTER TABLE topics DROP COLUMN type_description_hash;"
        )
    return path
