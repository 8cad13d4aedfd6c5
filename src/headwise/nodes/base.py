"""What every node has: settings, diagnostics, and outputs with one quality of service."""

from collections.abc import Callable, Hashable
from concurrent.futures import Future
from contextlib import ExitStack
from dataclasses import dataclass
from functools import partial
from typing import Any

from diagnostic_msgs.msg import DiagnosticArray
from rclpy.clock import Clock, ClockType
from rclpy.node import Node
from rclpy.publisher import Publisher, PublisherEventCallbacks
from rclpy.qos import DurabilityPolicy, QoSProfile
from rclpy.subscription import Subscription, SubscriptionEventCallbacks

from headwise.nodes.diagnostics import Health
from headwise.nodes.parameters import declare_settings
from headwise.nodes.relay import Output, Relay
from headwise.settings import Settings, parameter
from headwise.values import AnySettings

Shared = dict[Hashable, Any]
"""What the nodes of one process have in common, such as their cameras."""

STARTING = "starting"
"""The key, in `Shared`, of a context manager within which a signal ends the process at once."""

_LIVE_DEPTH, _LOSSLESS_DEPTH = 8, 64  # messages


@dataclass(frozen=True)
class NodeSettings(Settings):
    lossless: bool = parameter(
        False, "Work through every message, however late; for a player in lock step"
    )


class HeadwiseNode(Node):
    """A node whose callbacks share one thread with the rest of its process.

    Completing `outcome` ends the process. `cleanup` unwinds before the node is destroyed.
    """

    def __init__(self, name: str, shared: Shared, **options: Any) -> None:
        self.cleanup = ExitStack()
        super().__init__(name, **options)
        self.shared = shared
        self.relay: Relay = shared.setdefault(Relay, Relay())
        self.outcome: Future[None] = Future()
        self._declared: dict[type, Any] = {}
        self.lossless = self.settings(NodeSettings).lossless
        self.queue_depth = _LOSSLESS_DEPTH if self.lossless else _LIVE_DEPTH
        self._healths: list[Health] = []
        self._periodic: dict[float, list[Callable[[], None]]] = {}
        self._wall_clock = Clock(clock_type=ClockType.STEADY_TIME)
        self._diagnostics = self.create_publisher(DiagnosticArray, "/diagnostics", _LIVE_DEPTH)
        self.every(1.0, self._report)

    def destroy_node(self) -> None:
        self.cleanup.close()
        super().destroy_node()

    # The executor rebuilds its wait set in Python for every message, so each thing that it waits
    # on costs time. rclpy would add two handlers of QoS events to every publisher and subscription.
    def create_publisher(self, *arguments: Any, **options: Any) -> Publisher:
        options["event_callbacks"] = PublisherEventCallbacks(use_default_callbacks=False)
        return super().create_publisher(*arguments, **options)

    def create_subscription(self, *arguments: Any, **options: Any) -> Subscription:
        options["event_callbacks"] = SubscriptionEventCallbacks(use_default_callbacks=False)
        return super().create_subscription(*arguments, **options)

    def settings(self, kind: type[AnySettings]) -> AnySettings:
        """The node's parameters of one kind, which the first call declares."""
        if kind not in self._declared:
            self._declared[kind] = declare_settings(self, kind)
        return self._declared[kind]

    def every(self, period_s: float, callback: Callable[[], None]) -> None:
        """Call back in real time, even while simulated time stands still."""
        if period_s not in self._periodic:
            self._periodic[period_s] = []
            self.create_timer(period_s, partial(self._tick, period_s), clock=self._wall_clock)
        self._periodic[period_s].append(callback)

    def _tick(self, period_s: float) -> None:
        for callback in tuple(self._periodic[period_s]):
            callback()

    def health(self, component: str) -> Health:
        """A new status on `/diagnostics`."""
        self._healths.append(Health(component, lambda line: self.get_logger().warning(line)))
        return self._healths[-1]

    def result_publisher(self, kind: type, topic: str) -> Publisher:
        """Reliable. If lossless, it also keeps results for readers that DDS finds late."""
        qos = QoSProfile(depth=self.queue_depth)
        if self.lossless:
            qos.durability = DurabilityPolicy.TRANSIENT_LOCAL
        return self.create_publisher(kind, topic, qos)

    def output(self, kind: type, topic: str) -> Output:
        """For results that other nodes read, perhaps in this process."""
        return Output(self.result_publisher(kind, topic), self.relay, keeps=self.lossless)

    def _report(self) -> None:
        name = f"{self.get_namespace()}/{self.get_name()}".lstrip("/")
        report = DiagnosticArray(status=[health.report(name) for health in self._healths])
        report.header.stamp = self.get_clock().now().to_msg()
        self._diagnostics.publish(report)
