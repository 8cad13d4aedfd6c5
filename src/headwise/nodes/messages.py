"""Records as standard messages, and back."""

from collections.abc import Sequence

import numpy as np
from builtin_interfaces.msg import Time
from geometry_msgs.msg import Point, Pose, PoseArray, Quaternion
from scipy.spatial.transform import Rotation
from sensor_msgs.msg import CompressedImage, Image, PointCloud2, PointField
from std_msgs.msg import Header

from headwise import arrays
from headwise.errors import InputError
from headwise.formats.images import JPEG_FORMAT, encode_jpeg, header_stamp_ns
from headwise.records import NANOSECONDS, Table

_ELEMENTS = {
    PointField.INT8: "i1",
    PointField.UINT8: "u1",
    PointField.INT16: "i2",
    PointField.UINT16: "u2",
    PointField.INT32: "i4",
    PointField.UINT32: "u4",
    PointField.FLOAT32: "f4",
    PointField.FLOAT64: "f8",
}
_DATATYPES = {np.dtype(f"<{element}"): datatype for datatype, element in _ELEMENTS.items()}
_DATATYPES[np.dtype(bool)] = PointField.UINT8


def time_message(stamp_ns: int) -> Time:
    seconds, nanoseconds = divmod(int(stamp_ns), NANOSECONDS)
    return Time(sec=seconds, nanosec=nanoseconds)


def header(stamp_ns: int, frame_id: str) -> Header:
    return Header(stamp=time_message(stamp_ns), frame_id=frame_id)


def table_message(table: Table, frame_id: str) -> PointCloud2:
    """One point for each row. A column of arrays is a field with a `count`."""
    rows, fields = table.rows, []
    for name, (column, offset, *_) in (rows.dtype.fields or {}).items():
        datatype, count = _DATATYPES[column.base], int(np.prod(column.shape))
        fields.append(PointField(name=name, offset=offset, datatype=datatype, count=count))
    message = PointCloud2(
        header=header(table.stamp_ns, frame_id),
        height=1,
        width=len(rows),
        fields=fields,
        point_step=rows.itemsize,
        row_step=rows.nbytes,
    )
    message.data.frombytes(rows.tobytes())  # assigning would check the bytes one by one
    return message


def table_from_message(message: PointCloud2, dtype: np.dtype | None = None) -> Table:
    """The rows as sent, or as `dtype`, whose columns they must then include."""
    order = ">" if message.is_bigendian else "<"
    try:
        layout = {
            "names": [field.name for field in message.fields],
            "offsets": [field.offset for field in message.fields],
            "formats": [
                (order + _ELEMENTS[field.datatype], (field.count,) if field.count > 1 else ())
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


def poses_message(
    stamp_ns: int, frame_id: str, points: arrays.Floats, axes: Sequence[arrays.Floats]
) -> PoseArray:
    """From N × 3 positions, and for each a matrix whose columns are forward, left and up."""
    quaternions = Rotation.from_matrix(np.array(axes)).as_quat().tolist() if len(axes) else []
    poses = [
        Pose(position=point_message(point), orientation=Quaternion(x=x, y=y, z=z, w=w))
        for point, (x, y, z, w) in zip(points, quaternions, strict=True)
    ]
    return PoseArray(header=header(stamp_ns, frame_id), poses=poses)


def point_message(point: arrays.Floats) -> Point:
    x, y, z = point.tolist()
    return Point(x=x, y=y, z=z)


def image_message(image: arrays.Image, stamped: Header) -> Image:
    height, width = image.shape[:2]
    message = Image(header=stamped, height=height, width=width, encoding="bgr8", step=3 * width)
    message.data.frombytes(np.ascontiguousarray(image).data.cast("B"))
    return message


def jpeg_message(image: arrays.Image, stamped: Header, quality: int) -> CompressedImage:
    message = CompressedImage(header=stamped, format=JPEG_FORMAT)
    message.data.frombytes(encode_jpeg(image, quality).data)
    return message
