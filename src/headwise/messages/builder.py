"""Records as standard messages, in the classes of either rclpy or rosbags."""

from abc import ABC, abstractmethod
from collections.abc import Iterable
from typing import Any

import numpy as np

from headwise.arrays import Floats
from headwise.geometry.quaternions import quaternion_of
from headwise.records import NANOSECONDS, Table

ELEMENTS = dict(enumerate(("i1", "u1", "i2", "u2", "i4", "u4", "f4", "f8"), start=1))
"""numpy's type for each `datatype` of a `PointField`."""

_DATATYPES = {np.dtype(f"<{element}"): datatype for datatype, element in ELEMENTS.items()}
_DATATYPES[np.dtype(bool)] = _DATATYPES[np.dtype("u1")]


class MessageBuilder(ABC):
    """Wherever `axes` are asked for, they are a matrix whose columns are a frame's x, y and z."""

    @abstractmethod
    def new(self, kind: str, **fields: Any) -> Any:
        """A message of a kind such as `std_msgs/Header`. Numeric arrays are given as numpy's."""

    def time(self, stamp_ns: int) -> Any:
        seconds, nanoseconds = divmod(int(stamp_ns), NANOSECONDS)
        return self.new("builtin_interfaces/Time", sec=seconds, nanosec=nanoseconds)

    def header(self, stamp_ns: int, frame_id: str) -> Any:
        return self.new("std_msgs/Header", stamp=self.time(stamp_ns), frame_id=frame_id)

    def point(self, point: Floats, kind: str = "geometry_msgs/Point") -> Any:
        x, y, z = map(float, point)
        return self.new(kind, x=x, y=y, z=z)

    def vector(self, vector: Floats) -> Any:
        return self.point(vector, "geometry_msgs/Vector3")

    def quaternion(self, axes: Floats) -> Any:
        x, y, z, w = quaternion_of(axes)
        return self.new("geometry_msgs/Quaternion", x=x, y=y, z=z, w=w)

    def pose(self, point: Floats, axes: Floats) -> Any:
        return self.new(
            "geometry_msgs/Pose", position=self.point(point), orientation=self.quaternion(axes)
        )

    def poses(self, stamp_ns: int, frame_id: str, points: Floats, axes: Iterable[Floats]) -> Any:
        """A `PoseArray`, from N × 3 positions and the axes of each."""
        poses = [self.pose(*pose) for pose in zip(points, axes, strict=True)]
        return self.new(
            "geometry_msgs/PoseArray", header=self.header(stamp_ns, frame_id), poses=poses
        )

    def transform(self, stamped: Any, child: str, point: Floats, axes: Floats) -> Any:
        """A `TransformStamped` that places the frame `child` in that of the header."""
        transform = self.new(
            "geometry_msgs/Transform",
            translation=self.vector(point),
            rotation=self.quaternion(axes),
        )
        return self.new(
            "geometry_msgs/TransformStamped",
            header=stamped,
            child_frame_id=child,
            transform=transform,
        )

    def table(self, table: Table, frame_id: str) -> Any:
        """A `PointCloud2` with a point for each row. A column of arrays has a `count`."""
        rows = table.rows
        fields = [
            self.new(
                "sensor_msgs/PointField",
                name=name,
                offset=offset,
                datatype=_DATATYPES[column.base],
                count=column.itemsize // column.base.itemsize,
            )
            for name, (column, offset, *_) in (rows.dtype.fields or {}).items()
        ]
        return self.new(
            "sensor_msgs/PointCloud2",
            header=self.header(table.stamp_ns, frame_id),
            height=1,
            width=len(rows),
            fields=fields,
            point_step=rows.itemsize,
            row_step=rows.nbytes,
            data=np.frombuffer(rows.tobytes(), np.uint8),
        )
