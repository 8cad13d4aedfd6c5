"""A node inside a program, to watch a graph that runs in other processes."""

import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

import numpy as np
import rclpy
from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus
from rclpy.executors import SingleThreadedExecutor
from rclpy.parameter import Parameter

from headwise.nodes.base import HeadwiseNode
from headwise.nodes.diagnostics import Health
from headwise.nodes.inputs import Input, Route, table_input
from headwise.records import Table

_STOP_CHECK_S = 0.1


class Listener(HeadwiseNode):
    """Collects messages. `statuses` holds the latest diagnostics, by name."""

    def __init__(self, context: rclpy.Context, namespace: str) -> None:
        super().__init__(
            "listener",
            {},
            context=context,
            namespace=namespace,
            parameter_overrides=[Parameter("lossless", value=True)],
        )
        self.statuses: dict[str, DiagnosticStatus] = {}
        self.create_subscription(DiagnosticArray, "/diagnostics", self._note, self.queue_depth)

    def health(self, component: str) -> Health:
        """Neither reported nor logged, since the graph's own nodes say what is missing."""
        return Health(component, lambda _: None)

    def messages(self, kind: type, topic: str) -> list[Any]:
        """A list that grows with each message."""
        received: list[Any] = []
        Input(self, topic, [Route(topic, kind)], received.append)
        return received

    def tables(self, topic: str, dtype: np.dtype | None = None) -> list[Table]:
        """A list that grows with each table."""
        received: list[Table] = []
        table_input(self, topic, dtype, received.append)
        return received

    def values(self, status_name: str) -> dict[str, str]:
        """The values of a status; none before its first report."""
        status = self.statuses.get(status_name)
        return {pair.key: pair.value for pair in status.values} if status else {}

    def _note(self, report: DiagnosticArray) -> None:
        self.statuses = {**self.statuses, **{status.name: status for status in report.status}}


@contextmanager
def listening(namespace: str = "") -> Iterator[Listener]:
    """A listener that spins on a thread of its own during the block."""
    context, done = rclpy.Context(), threading.Event()

    def spin() -> None:
        while not done.is_set():
            executor.spin_once(timeout_sec=_STOP_CHECK_S)

    with ExitStack() as stack:
        rclpy.init(args=[], context=context)
        stack.callback(context.try_shutdown)
        listener = Listener(context, namespace)
        stack.callback(listener.destroy_node)
        executor = SingleThreadedExecutor(context=context)
        stack.callback(executor.shutdown)
        executor.add_node(listener)
        thread = threading.Thread(target=spin, name="listener")
        thread.start()
        stack.callback(thread.join)
        stack.callback(done.set)
        yield listener
