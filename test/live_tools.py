"""Real nodes in the test's own process, spun by the test, so that no result depends on speed."""

import json
import pkgutil
from contextlib import ExitStack
from functools import cache

import pytest
import rclpy
from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus
from node_tools import scene, wait_until
from rclpy.executors import SingleThreadedExecutor
from rclpy.signals import SignalHandlerOptions
from sensor_msgs.msg import Image

from headwise.nodes.base import HeadwiseNode
from headwise.nodes.inputs import Input, Route, table_input
from headwise.nodes.main import NODES
from headwise.nodes.messages import header, image_message
from headwise.nodes.middleware import private_domain


class Lab:
    """The nodes under test, and `outside`, a node that reaches them only through DDS."""

    def __init__(self, stack):
        self._stack, self._cameras = stack, {}
        self.nodes, self.statuses = {}, {}

    def start(self, *names, remap=(), **parameters):
        arguments = ["--ros-args"]
        for key, value in parameters.items():
            arguments += ["-p", f"{key}:={json.dumps(value, default=str)}"]
        for rule in remap:
            arguments += ["-r", rule]
        rclpy.init(args=arguments, signal_handler_options=SignalHandlerOptions.NO)
        self._stack.callback(rclpy.shutdown)
        self._executor = SingleThreadedExecutor()
        self._stack.callback(self._executor.shutdown)
        self.outside = self._add(HeadwiseNode("outside", {}, use_global_arguments=False))
        self.outside.queue_depth = 100
        self.outside.create_subscription(DiagnosticArray, "/diagnostics", self._note, 100)
        shared = {}
        for name in names:
            self.nodes[name] = self._add(pkgutil.resolve_name(NODES[name])(name, shared))

    def _add(self, node):
        self._stack.callback(node.destroy_node)
        self._executor.add_node(node)
        return node

    def _note(self, report):
        self.statuses |= {status.name: status for status in report.status}

    def spin(self):
        self._executor.spin_once(timeout_sec=0.02)
        for node in self.nodes.values():
            if node.outcome.done():
                node.outcome.result()

    def until(self, condition):
        return wait_until(condition, self.spin)

    def settle(self):
        """Let the nodes finish all that has been sent. DDS delivers at once within a process."""
        for _ in range(8 + 3 * len(self._cameras)):
            self._executor.spin_once(timeout_sec=0)

    def says(self, status, words):
        """The status's message, once it holds these words."""
        self.until(lambda: words in self.statuses.get(status, DiagnosticStatus()).message)
        return self.statuses[status].message

    def count(self, status, key):
        values = self.statuses.get(status, DiagnosticStatus()).values
        return next((int(pair.value) for pair in values if pair.key == key), 0)

    def tables(self, topic, dtype=None):
        received = []
        self._await_publisher(table_input(self.outside, topic, dtype, received.append))
        return received

    def messages(self, kind, topic):
        received = []
        route = Route(topic, kind)
        self._await_publisher(Input(self.outside, topic, [route], received.append, latched=True))
        return received

    def _await_publisher(self, source):
        self.until(lambda: source.is_connected)

    def publisher(self, kind, topic, qos=10):
        made = self.outside.create_publisher(kind, topic, qos)
        self.until(made.get_subscription_count)
        return made

    def connect(self, topics, qos=10):
        """Start cameras, given as topics by name."""
        for name, topic in topics.items():
            self._cameras[name] = self.outside.create_publisher(Image, topic, qos)
        self.until(lambda: all(p.get_subscription_count() for p in self._cameras.values()))

    def send(self, camera, image, stamp_ns, encoding="bgr8"):
        message = image_message(image, header(stamp_ns, "eye"))
        message.encoding = encoding
        self._cameras[camera].publish(message)

    def show(self, frames, stamp_ns):
        for frame in frames:
            self.send(frame.camera, frame.image, stamp_ns)
        self.settle()


@pytest.fixture
def lab(tmp_path, monkeypatch):
    monkeypatch.setenv("ROS_LOG_DIR", str(tmp_path / "log"))
    with private_domain(), ExitStack() as stack:
        yield Lab(stack)


@cache
def room_clip():
    """The short scene's rig, and its frames at each moment, 30 to the second."""
    recording, rig = scene().open()
    return rig, [frame_set.frames for frame_set in recording]
