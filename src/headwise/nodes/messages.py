"""Records as standard messages, and back."""

from functools import cache
from importlib import import_module
from typing import Any

import numpy as np
from sensor_msgs.msg import CompressedImage, Image, PointCloud2
from std_msgs.msg import Header

from headwise import arrays
from headwise.errors import InputError
from headwise.formats.images import JPEG_FORMAT, encode_jpeg, header_stamp_ns
from headwise.messages.builder import ELEMENTS, MessageBuilder
from headwise.records import Table


class _RosBuilder(MessageBuilder):
    def new(self, kind: str, **fields: Any) -> Any:
        if not isinstance(fields.get("data"), np.ndarray):
            return _message_class(kind)(**fields)
        data = fields.pop("data")
        message = _message_class(kind)(**fields)
        message.data.frombytes(data.data)  # assigning would check the bytes one by one
        return message


@cache
def _message_class(kind: str) -> Any:
    package, name = kind.split("/")
    return getattr(import_module(f"{package}.msg"), name)


ROS = _RosBuilder()
"""Builds rclpy's messages."""

time_message, header, table_message = ROS.time, ROS.header, ROS.table


def table_from_message(message: PointCloud2, dtype: np.dtype | None = None) -> Table:
    """The rows as sent, or as `dtype`, whose columns they must then include."""
    order = ">" if message.is_bigendian else "<"
    try:
        layout = {
            "names": [field.name for field in message.fields],
            "offsets": [field.offset for field in message.fields],
            "formats": [
                (order + ELEMENTS[field.datatype], (field.count,) if field.count > 1 else ())
                for field in message.fields
            ],
            "itemsize": message.point_step,
        }
        sent = np.dtype(layout)  # type: ignore[call-overload]
        rows = np.frombuffer(message.data, sent, message.width * message.height)
    except (KeyError, ValueError, OverflowError) as error:
        raise InputError("a table's fields do not fit its data; check its publisher") from error
    return Table(header_stamp_ns(message), rows if dtype is None else _converted(rows, dtype))


def _converted(rows: np.ndarray, dtype: np.dtype) -> np.ndarray:
    converted = np.zeros(len(rows), dtype)
    for name in dtype.names or ():
        count = np.prod(dtype[name].shape, dtype=int)
        if name not in (rows.dtype.names or ()) or np.prod(rows.dtype[name].shape) != count:
            raise InputError(
                f"a table has no field {name!r} of {count} value(s); check the topic, and that "
                "all nodes have the same calibration"
            )
        converted[name] = rows[name].reshape(converted[name].shape)
    return converted


def image_message(image: arrays.Image, stamped: Header) -> Image:
    height, width = image.shape[:2]
    message = Image(header=stamped, height=height, width=width, encoding="bgr8", step=3 * width)
    message.data.frombytes(np.ascontiguousarray(image).data.cast("B"))
    return message


def jpeg_message(image: arrays.Image, stamped: Header, quality: int) -> CompressedImage:
    message = CompressedImage(header=stamped, format=JPEG_FORMAT)
    message.data.frombytes(encode_jpeg(image, quality).data)
    return message
