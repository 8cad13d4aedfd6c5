"""A swarm's results, collected by a program that runs its graph."""

import time
from collections.abc import Iterable

import numpy as np
from rclpy.publisher import Publisher
from sensor_msgs.msg import PointCloud2

from headwise.face.swarm_tables import OPERATOR, Fix, SwarmState
from headwise.face.tables import FACE_STATE
from headwise.messages import swarm, swarm_topics
from headwise.nodes.inputs import Input, Route
from headwise.nodes.listener import Listener
from headwise.nodes.messages import ROS
from headwise.nodes.swarm_messages import drones_from_message
from headwise.records import Table

_FIX_DEPTH = 64


class SwarmWatch:
    """Its lists grow with each message. `arrivals_ns` says when each of `drones` came."""

    def __init__(self, listener: Listener, drones: Iterable[str]) -> None:
        self._listener = listener
        self.faces = {
            drone: listener.tables(f"{drone}/{swarm_topics.FACE_STATES}", FACE_STATE)
            for drone in drones
        }
        self.drones: list[Table] = []
        self.arrivals_ns: list[int] = []
        self._operators = listener.tables(swarm_topics.OPERATOR_STATE, OPERATOR)
        route = Route(swarm_topics.SWARM_STATES, PointCloud2)
        Input(listener, route.topic, [route], self._on_drones)
        self._publishers: dict[str, Publisher] = {}

    def publish(self, fix: Fix) -> None:
        """Stand in for a drone's IMU, or for motion capture."""
        message = swarm.fix(ROS, fix)
        topic = f"{fix.drone}/{swarm_topics.IMU if fix.position is None else swarm_topics.POSE}"
        if topic not in self._publishers:
            self._publishers[topic] = self._listener.create_publisher(
                type(message), topic, _FIX_DEPTH
            )
        self._publishers[topic].publish(message)

    def states(self) -> list[SwarmState]:
        """So far. A best view is named only in the rounds that have a row for it."""
        operators = {table.stamp_ns: table for table in list(self._operators)}
        return [
            SwarmState(
                table,
                operators.get(table.stamp_ns, Table(table.stamp_ns, np.zeros(0, OPERATOR))),
                "".join(table.rows["drone"][table.rows["best"] > 0]),
            )
            for table in list(self.drones)
        ]

    def ages_ms(self, since_ns: int = 0) -> list[float]:
        """From each picture's capture to the arrival of its drone's row."""
        return [
            (arrival_ns - stamp_ns) / 1e6
            for table, arrival_ns in zip(list(self.drones), self.arrivals_ns, strict=False)
            for stamp_ns in table.rows["stamp_ns"].tolist()
            if stamp_ns >= since_ns
        ]

    def _on_drones(self, message: PointCloud2) -> None:
        arrival_ns, table = time.time_ns(), drones_from_message(message)
        self.arrivals_ns.append(arrival_ns)
        self.drones.append(table)
