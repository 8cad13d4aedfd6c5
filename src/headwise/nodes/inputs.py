"""Subscriptions that fit themselves to their publishers, and explain their silence."""

import posixpath
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from rclpy.qos import DurabilityPolicy, QoSProfile, ReliabilityPolicy
from rclpy.subscription import Subscription
from sensor_msgs.msg import CompressedImage, Image, PointCloud2

from headwise.messages.swarm_topics import CAMERA_INFO
from headwise.nodes.base import HeadwiseNode
from headwise.nodes.messages import table_from_message
from headwise.records import Table
from headwise.settings import Settings, parameter

LOOK_EVERY_S, _LOOK_WHILE_HEARD_S = 0.25, 2.0
SILENT_AFTER_S, LOG_AFTER_S = 1.0, 5.0
_LIVE_IMAGES = 3  # queued for each camera; DDS keeps their memory for good
_HAS_MESSAGE_INFO = hasattr(Subscription, "CallbackType")  # Humble's rclpy passes none on


@dataclass(frozen=True)
class ImageSettings(Settings):
    image_transport: str = parameter(
        "auto",
        "Which images to read; auto takes raw ones if there are both",
        choices=("auto", "raw", "compressed"),
    )
    image_reliability: str = parameter(
        "auto",
        "auto is reliable where the camera is; best_effort suits Wi-Fi",
        choices=("auto", "best_effort"),
    )
    image_geometry: str = parameter(
        "auto",
        "Which lens of camera_info the images have; auto is rectified on topics like image_rect",
        choices=("auto", "raw", "rectified"),
    )


@dataclass(frozen=True)
class Route:
    """One way in which an input may be published."""

    topic: str
    kind: type

    @property
    def type_name(self) -> str:
        return f"{self.kind.__module__.partition('.')[0]}/msg/{self.kind.__name__}"


class Input:
    """Subscribes to the first of `routes` that has a publisher, whenever one appears.

    A reliable subscription hears nothing from a best-effort publisher, and a best-effort one
    loses large messages, so reliability follows the publishers'. An `InputError` from `receive`
    counts as a bad message. Silence is a fault, unless the input is `optional`. A `latched` input
    also gets what its publishers sent before it. `needed_once` says why a single message may be
    long in coming. An `Output` of this process takes DDS's place.
    """

    def __init__(
        self,
        node: HeadwiseNode,
        name: str,
        routes: Sequence[Route],
        receive: Callable[[Any], None],
        best_effort: bool = False,
        optional: bool = False,
        latched: bool = False,
        needed_once: str = "",
        depth: int = 0,
    ) -> None:
        self.health = node.health(name)
        self.wanted = True
        self.waited_ns = 0
        """How long the latest message lay in DDS's queue, where rclpy tells."""
        self._node, self._name, self._routes = node, name, routes
        self._receive, self._best_effort, self._optional = receive, best_effort, optional
        self._latched, self._needed_once = latched or node.lossless, needed_once
        self._depth = depth or node.queue_depth
        self._subscription: Subscription | None = None
        self._choice: tuple[Route, QoSProfile] | None = None
        self._heard_at: float | None = None
        self._looked_at, self._count_at_look = 0.0, 0
        self._sender_count, self._number = 0, 0
        self._topic = node.resolve_topic_name(name)
        node.relay.readers[self._topic].append(self)
        node.every(LOOK_EVERY_S, self._look)

    @property
    def is_connected(self) -> bool:
        return self._subscription is not None or self._is_supplied

    @property
    def has_publisher(self) -> bool:
        return self._choose() is not None

    @property
    def _is_supplied(self) -> bool:
        return self._topic in self._node.relay.supplied

    def take(self, message: Any) -> None:
        self._heard_at, self.health.fault = time.monotonic(), ""
        self.health.counts["handled"] += 1
        with self.health.surviving():
            self._receive(message)

    def _look(self) -> None:
        now, count = time.monotonic(), self.health.counts["handled"]
        if not self.wanted or self._is_supplied:
            self._subscribe(None)
        elif count == self._count_at_look or now - self._looked_at > _LOOK_WHILE_HEARD_S:
            self._subscribe(self._choose() or self._choice)
            self._looked_at = now
        self._count_at_look = count
        if self._optional or (self._needed_once and count):
            return
        if not self.wanted:
            self._heard_at, self.health.fault = None, ""
            return
        self._heard_at = self._heard_at or now
        silence_s = now - self._heard_at
        if silence_s > SILENT_AFTER_S or not count:
            self.health.fault = ". ".join(filter(None, [self._needed_once, self.explain_silence()]))
        # A player in lock step holds everything back until all nodes are up, and says so itself.
        if silence_s > LOG_AFTER_S and (count or not self._node.lossless):
            self.health.log("silence", self.health.fault)

    def _publishers(self, route: Route) -> list[Any]:
        return self._node.get_publishers_info_by_topic(route.topic)

    def _choose(self) -> tuple[Route, QoSProfile] | None:
        for route in self._routes:
            publishers = self._publishers(route)
            if offers := [p.qos_profile for p in publishers if p.topic_type == route.type_name]:
                self._sender_count = len(offers)
                return route, self._matching(offers)
        return None

    def _matching(self, offers: Sequence[QoSProfile]) -> QoSProfile:
        qos = QoSProfile(depth=self._depth)
        if self._best_effort or any(o.reliability != ReliabilityPolicy.RELIABLE for o in offers):
            qos.reliability = ReliabilityPolicy.BEST_EFFORT
        kept = DurabilityPolicy.TRANSIENT_LOCAL
        if self._latched and all(offer.durability == kept for offer in offers):
            qos.durability = kept
        return qos

    def _subscribe(self, choice: tuple[Route, QoSProfile] | None) -> None:
        if choice == self._choice:
            return
        if self._subscription:
            self._node.destroy_subscription(self._subscription)
        self._choice, self._subscription, self._number = choice, None, 0
        if choice:
            route, qos = choice
            self._subscription = self._node.create_subscription(
                route.kind, route.topic, self._on_message if _HAS_MESSAGE_INFO else self.take, qos
            )
            self.health.values["topic"] = self._subscription.topic_name
            self.health.values["reliability"] = qos.reliability.name.lower()

    def _on_message(self, message: Any, info: Mapping[str, Any]) -> None:
        received_ns, number = info["received_timestamp"], info["publication_sequence_number"] or 0
        self.waited_ns = max(time.time_ns() - received_ns, 0) if received_ns else 0
        lost = number - self._number - 1
        if lost > 0 and self._number and self._sender_count == 1 and not self._optional:
            cause = "messages were lost on the way, or pushed out of the queue by newer ones"
            self.health.trouble("lost", cause, lost)
        self._number = number
        self.take(message)

    def explain_silence(self) -> str:
        resolve = self._node.resolve_topic_name
        if self._is_supplied:
            return f"waiting for {self._topic}: its node, in this process, sends nothing"
        remedy = f"remap with -r {self._name}:=TOPIC"
        if choice := self._choose():
            route = choice[0]
            senders = [publisher.node_name for publisher in self._publishers(route)]
            return (
                f"waiting for {resolve(route.topic)}: nothing arrives from its {len(senders)} "
                f"publisher(s); check {', '.join(senders)}, then the network, or {remedy}"
            )
        for route in self._routes:
            if strangers := self._publishers(route):
                return (
                    f"waiting for {resolve(route.topic)}: it carries {strangers[0].topic_type}, "
                    f"not {route.type_name}; {remedy}"
                )
        topics = " or ".join(dict.fromkeys(resolve(route.topic) for route in self._routes))
        return f"waiting for {topics}: 0 publishers; start one in this ROS_DOMAIN_ID, or {remedy}"


def table_input(
    node: HeadwiseNode,
    topic: str,
    dtype: np.dtype | None,
    receive: Callable[[Table], None],
    *others: str,
) -> Input:
    """Tables with `dtype`'s columns, or with any if it is None. `others` are fallbacks."""
    routes = [Route(name, PointCloud2) for name in (topic, *others)]
    return Input(node, topic, routes, lambda message: receive(table_from_message(message, dtype)))


def info_topic(node: HeadwiseNode, image_topic: str) -> str:
    """As in image_transport, the sibling of the images after remapping, unless remapped itself."""
    own = posixpath.join(posixpath.dirname(image_topic), CAMERA_INFO)
    images = node.resolve_topic_name(image_topic).removesuffix("/compressed")
    sibling = posixpath.join(posixpath.dirname(images), CAMERA_INFO)
    unmapped = node.resolve_topic_name(own, only_expand=True)
    return sibling if node.resolve_topic_name(own) == unmapped != sibling else own


def image_input(
    node: HeadwiseNode, topic: str, settings: ImageSettings, receive: Callable[[Any], None]
) -> Input:
    """Raw or compressed image messages. As in image_transport, remapping `topic` moves both."""
    raw = [Route(topic, Image)]
    compressed = [
        Route(f"{node.resolve_topic_name(topic)}/compressed", CompressedImage),
        Route(topic, CompressedImage),
    ]
    routes = {"auto": raw + compressed, "raw": raw, "compressed": compressed}
    best_effort = settings.image_reliability == "best_effort"
    depth = node.queue_depth if node.lossless else _LIVE_IMAGES
    return Input(node, topic, routes[settings.image_transport], receive, best_effort, depth=depth)
