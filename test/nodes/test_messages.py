import numpy as np
import pytest

pytest.importorskip("rclpy")

from rclpy.serialization import deserialize_message, serialize_message
from sensor_msgs.msg import PointCloud2

from headwise.errors import InputError
from headwise.formats.images import image_from_message
from headwise.geometry.angles import orientation
from headwise.nodes import messages
from headwise.records import Table

ROW = np.dtype([("id", "<u4"), ("x", "<f8"), ("crop", "u1", (3,)), ("cells", "<f4", (2,))])
STAMP_NS = 1_700_000_000_123_456_789


def sent(count=2):
    rows = np.array([(7, 0.5, (1, 2, 3), (0.25, -1)), (8, -2, (4, 5, 6), (0, 9))], ROW)[:count]
    return rows, messages.table_message(Table(STAMP_NS, rows), "map")


@pytest.mark.parametrize("count", [0, 2])
def test_a_table_survives_the_wire(count):
    rows, message = sent(count)
    table = messages.table_from_message(
        deserialize_message(serialize_message(message), PointCloud2)
    )
    assert (table.stamp_ns, table.rows.dtype) == (STAMP_NS, ROW)
    np.testing.assert_array_equal(table.rows, rows)


def test_fields_describe_the_bytes():
    _, message = sent()
    described = [(f.name, f.offset, f.datatype, f.count) for f in message.fields]
    assert described == [("id", 0, 6, 1), ("x", 4, 8, 1), ("crop", 12, 2, 3), ("cells", 15, 7, 2)]
    assert (message.height, message.width, message.point_step, message.row_step) == (1, 2, 23, 46)


def test_columns_are_taken_by_name():
    wanted = np.dtype([("x", "<f4"), ("id", "<u4")])
    assert messages.table_from_message(sent()[1], wanted).rows.tolist() == [(0.5, 7), (-2, 8)]


@pytest.mark.parametrize("column", [("pan", "<f4"), ("cells", "<f4", (4,))])
def test_a_missing_or_misshapen_column_is_named(column):
    with pytest.raises(InputError, match=column[0]):
        messages.table_from_message(sent()[1], np.dtype([column]))


@pytest.mark.parametrize(
    "damage",
    [
        lambda message: message.data.pop(),
        lambda message: setattr(message, "point_step", 0),
        lambda message: setattr(message, "width", 2**32 - 1),
        lambda message: setattr(message.fields[0], "datatype", 99),
        lambda message: setattr(message.fields[0], "count", 2**32 - 1),
        lambda message: setattr(message.fields[0], "name", "x"),
    ],
)
def test_a_damaged_table_is_refused(damage):
    _, message = sent()
    damage(message)
    with pytest.raises(InputError, match="do not fit"):
        messages.table_from_message(message)


def test_a_pose_points_its_x_axis_out_of_the_face():
    axes = [orientation(np.pi / 2), orientation(0.0, np.pi / 3)]
    left, raised = messages.ROS.poses(5, "map", np.array([[1.0, 2, 3]] * 2), axes).poses
    assert (left.position.x, left.position.y, left.position.z) == (1, 2, 3)
    assert (left.orientation.z, left.orientation.w) == pytest.approx((0.5**0.5, 0.5**0.5))
    assert (raised.orientation.y, raised.orientation.w) == pytest.approx((-0.5, 0.75**0.5))


def test_an_image_with_gaps_in_memory_is_packed():
    image = np.random.default_rng(0).integers(0, 256, (6, 8, 3), np.uint8)[:, ::2]
    message = messages.image_message(image, messages.header(0, "camera"))
    np.testing.assert_array_equal(image_from_message(message), image)
