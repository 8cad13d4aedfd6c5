"""Tiny videos and bags, made without headwise's own writers."""

import av
import numpy as np
from rosbags.rosbag2 import StoragePlugin, Writer
from rosbags.typesys import Stores, get_typestore

WIDTH, HEIGHT = 64, 48


def picture(index, width=WIDTH, height=HEIGHT):
    """Blue and red are fixed; green tells the frame's number. A noisy corner gives it bulk."""
    image = np.full((height, width, 3), (200, 4 * index % 256, 40), np.uint8)
    image[:16, :16] = np.random.default_rng(index).integers(0, 256, (16, 16, 1))
    return image


def make_video(path, count=12, rate=30, size=(WIDTH, HEIGHT), codec="libx264", start=0, **options):
    rotation = options.pop("rotation", 0)
    with av.open(str(path), "w", options=options) as container:
        stream = container.add_stream(codec, rate=rate)
        stream.codec_context.width, stream.codec_context.height = size
        stream.codec_context.pix_fmt = "yuv420p"
        if rotation:
            stream.set_display_rotation(rotation)
        for index in range(count):
            frame = av.VideoFrame.from_ndarray(picture(index, *size), format="bgr24")
            frame.pts = start + index
            container.mux(stream.encode(frame))
        container.mux(stream.encode(None))
    return path


def make_raw_bag(path, messages, storage=StoragePlugin.SQLITE3):
    """From tuples of topic, time of recording, header stamp (both in ns) and RGB image."""
    store = get_typestore(Stores.ROS2_HUMBLE)
    kind, connections = "sensor_msgs/msg/Image", {}
    with Writer(path, version=9, storage_plugin=storage) as bag:
        for topic, recorded_ns, stamp_ns, image in messages:
            if topic not in connections:
                connections[topic] = bag.add_connection(topic, kind, typestore=store)
            stamp = store.types["builtin_interfaces/msg/Time"](*divmod(stamp_ns, 10**9))
            header = store.types["std_msgs/msg/Header"](stamp, "")
            height, width = image.shape[:2]
            message = store.types[kind](header, height, width, "rgb8", 0, 3 * width, image.ravel())
            bag.write(connections[topic], recorded_ns, store.serialize_cdr(message, kind))
    return path
