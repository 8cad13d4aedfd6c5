"""The nodes' shared parts, over DDS within one process."""

from dataclasses import dataclass

import numpy as np
import pytest

pytest.importorskip("rclpy")

import rclpy
from diagnostic_msgs.msg import DiagnosticStatus
from node_tools import wait_until
from rclpy.executors import SingleThreadedExecutor
from rclpy.parameter import Parameter
from rclpy.qos import qos_profile_sensor_data
from sensor_msgs.msg import CompressedImage, Image
from std_msgs.msg import String

from headwise.errors import InputError
from headwise.nodes.backlog import Backlog
from headwise.nodes.base import HeadwiseNode
from headwise.nodes.feed import Shot, shared_feed
from headwise.nodes.messages import header, image_message, jpeg_message
from headwise.nodes.pairing import Pairing
from headwise.nodes.parameters import declare_settings
from headwise.records import FrameSet, Table
from headwise.settings import Settings, parameter

PERIOD_NS = 40_000_000
PICTURE = np.full((16, 24, 3), 90, np.uint8)


class Bench:
    """Nodes of one process, spun by the test."""

    def __init__(self, context):
        self.context, self.shared = context, {}
        self.executor = SingleThreadedExecutor(context=context)

    def node(self, name="node", remap=None, **parameters):
        overrides = [Parameter(key, value=value) for key, value in parameters.items()]
        arguments = ["--ros-args", "-r", remap] if remap else []
        node = HeadwiseNode(
            name,
            self.shared,
            context=self.context,
            parameter_overrides=overrides,
            cli_args=arguments,
        )
        self.executor.add_node(node)
        return node

    def spin_until(self, condition):
        return wait_until(condition, lambda: self.executor.spin_once(timeout_sec=0.02))

    def cameras(self, node, names="a"):
        """A list that grows with the node's shots."""
        shots = []
        topics = {name: f"{name}/image_raw" for name in names}
        shared_feed(node, topics, lambda frame: None).listen(shots.append)
        return shots

    def camera(self, node, topic="a/image_raw", kind=Image, qos=10):
        publisher = node.create_publisher(kind, topic, qos)
        self.spin_until(publisher.get_subscription_count)
        return publisher


@pytest.fixture
def bench():
    context = rclpy.Context()
    rclpy.init(args=[], context=context)
    made = Bench(context)
    yield made
    for node in made.executor.get_nodes():
        node.destroy_node()
    made.executor.shutdown()
    context.shutdown()


def image(index, offset_ns=0):
    return image_message(PICTURE, header(index * PERIOD_NS + offset_ns, "camera"))


def says(listener, name, words):
    return lambda: words in listener.statuses.get(name, DiagnosticStatus()).message


@dataclass(frozen=True)
class Example(Settings):
    timeout: float = parameter(1.5, "How long to wait", unit="s", limits=(0, 10))
    particles: int = parameter(100, "How many", limits=(1, 1000))
    names: tuple[str, ...] = parameter((), "Who")


def test_parameters_follow_their_declarations(bench):
    node = bench.node(timeout=2, names=["a"])
    settings = declare_settings(node, Example)
    assert settings == Example(2.0, 100, ("a",))
    assert node.get_parameter("timeout").type_ == Parameter.Type.DOUBLE
    described = node.describe_parameter("timeout")
    assert (described.description, described.read_only) == ("How long to wait [s]", True)
    assert described.floating_point_range[0].to_value == 10


@pytest.mark.parametrize(
    ("given", "message"), [({"timeout": 11}, "0 to 10 s"), ({"particles": 1.5}, "whole number")]
)
def test_a_bad_parameter_is_explained(bench, given, message):
    with pytest.raises(InputError, match=message):
        declare_settings(bench.node(**given), Example)


def test_a_camera_may_come_late_and_change_its_ways(bench):
    node = bench.node(remap="a/image_raw:=/left/colour")
    shots = bench.cameras(node)
    jpeg = jpeg_message(PICTURE, header(3 * PERIOD_NS, "camera"), 90)
    ways = [
        ("/left/colour", image(1), 10),
        ("/left/colour", image(2), qos_profile_sensor_data),
        ("/left/colour/compressed", jpeg, 10),
    ]
    for count, (topic, message, qos) in enumerate(ways, start=1):
        publisher = bench.camera(node, topic, type(message), qos)
        publisher.publish(message)
        bench.spin_until(lambda count=count: len(shots) == count)
        node.destroy_publisher(publisher)
    for shot in shots:
        np.testing.assert_array_equal(shot.frame_set.frames[0].image, PICTURE)


def test_nodes_of_a_process_share_one_subscription_and_one_decoding(bench):
    first, second = bench.node("first"), bench.node("second")
    ours, theirs = bench.cameras(first), bench.cameras(second)
    raw = bench.camera(first)
    compressed = first.create_publisher(CompressedImage, "a/image_raw/compressed", 10)
    raw.publish(image(1))
    bench.spin_until(lambda: ours and theirs)
    assert ours[0].frame_set is theirs[0].frame_set
    assert (raw.get_subscription_count(), compressed.get_subscription_count()) == (1, 0)


def test_silence_is_explained(bench, listener):
    node = bench.node()
    bench.cameras(node, "abc")
    node.create_publisher(String, "b/image_raw", 1)
    node.create_publisher(Image, "c/image_raw", 1)
    causes = {
        "a": "/a/image_raw or /a/image_raw/compressed: 0 publishers",
        "b": "/b/image_raw: it carries std_msgs/msg/String",
        "c": "/c/image_raw: nothing arrives from its 1 publisher(s)",
    }
    for name, cause in causes.items():
        bench.spin_until(says(listener, f"node: {name}/image_raw", cause))
        assert listener.statuses[f"node: {name}/image_raw"].level == DiagnosticStatus.ERROR


def test_a_bad_image_is_counted_and_the_rest_of_its_set_kept(bench, listener):
    node = bench.node()
    shots = bench.cameras(node, "ab")
    good, bad = bench.camera(node), bench.camera(node, "b/image_raw")
    short = image(1)
    short.data.pop()
    good.publish(image(1))
    bad.publish(short)
    bench.spin_until(lambda: shots)
    assert [frame.camera for frame in shots[0].frame_set.frames] == ["a"]
    bench.spin_until(lambda: listener.values("node: b/image_raw").get("bad") == "1")


def test_a_camera_with_a_wrong_clock_is_left_out(bench, listener):
    node = bench.node(lossless=True)
    shots = bench.cameras(node, "abc")
    publishers = [bench.camera(node, f"{name}/image_raw") for name in "abc"]
    for index in range(1, 21):
        for publisher, offset_s in zip(publishers, (0, 0, 9), strict=True):
            publisher.publish(image(index, offset_s * 10**9))
    bench.spin_until(lambda: shots and shots[-1].stamp_ns == 20 * PERIOD_NS)
    assert [frame.camera for frame in shots[-1].frame_set.frames] == ["a", "b"]
    bench.spin_until(lambda: listener.values("node: c/image_raw").get("mistimed"))


def test_unstamped_images_take_their_arrival_time(bench):
    node = bench.node()
    shots = bench.cameras(node)
    publisher, before_ns = bench.camera(node), node.get_clock().now().nanoseconds
    publisher.publish(image(0))
    publisher.publish(image(0))
    bench.spin_until(lambda: len(shots) == 2)
    assert shots[1].stamp_ns >= before_ns


@pytest.mark.parametrize(("lossless", "expected"), [(False, [3, 6, 9]), (True, [*range(1, 10)])])
def test_a_backlog_is_skipped_unless_lossless(bench, lossless, expected):
    node = bench.node(lossless=lossless)
    health, done = node.health("work"), []

    def send_three(last):
        for index in range(last + 1, last + 4):
            publisher.publish(image(index))
        publisher.wait_for_all_acked()

    def work_slowly(shot):
        done.append(shot.stamp_ns // PERIOD_NS)
        if done[-1] in (3, 6):
            send_three(done[-1])

    backlog = Backlog(node, health, work_slowly)
    shared_feed(node, {"a": "a/image_raw"}, lambda frame: None).listen(backlog.put)
    publisher = bench.camera(node)
    send_three(0)
    bench.spin_until(lambda: 9 in done)
    assert done == expected
    assert health.counts["dropped"] == 9 - len(expected)


def test_tables_meet_their_images_in_either_order_and_across_a_loop(bench):
    node = bench.node(lossless=True)
    health, done = node.health("work"), []
    pairing = Pairing(node, health, lambda frames, table: done.append(frames.frames[0]))
    for event in ["s1", "s2", "t2", "t3", "s3", "t4", "s5", "t5", "t6", "s1", "t1"]:
        stamp_ns = int(event[1]) * PERIOD_NS
        if event[0] == "s":
            pairing.add_shot(Shot(FrameSet(stamp_ns, (event,)), lambda frame: frame))
        else:
            pairing.add_table(Table(stamp_ns, np.zeros(0)))
    bench.spin_until(lambda: len(done) == 4)
    assert done == ["s2", "s3", "s5", "s1"]
    assert health.counts["unpaired"] == 2
