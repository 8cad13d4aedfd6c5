"""ROS parameters, derived from `Settings` declarations."""

import time
from typing import Any

from rcl_interfaces.msg import FloatingPointRange, IntegerRange, ParameterDescriptor
from rcl_interfaces.srv import GetParameters
from rclpy.node import Node
from rclpy.parameter import parameter_value_to_python

from headwise.settings import Declaration, Settings
from headwise.values import AnySettings, typed_settings

_ASK_AGAIN_S = 2.0


def declare_settings(node: Node, kind: type[AnySettings]) -> AnySettings:
    """Declare a read-only parameter for each field, and return the values given at start-up."""
    declarations = kind.declarations()
    # Untyped at first, since rclpy would refuse 1 for 1.0, and word its refusals for programmers.
    given = {}
    for name in declarations:
        value = node.declare_parameter(name, None, ParameterDescriptor(dynamic_typing=True)).value
        node.undeclare_parameter(name)
        if value is not None:
            given[name] = value
    settings = typed_settings(kind, given)
    for name, (_, declaration) in declarations.items():
        value = getattr(settings, name)
        node.declare_parameter(name, value, _descriptor(value, declaration), ignore_override=True)
    return settings


class RemoteSettings:
    """Another node's parameters of one kind. `answer` is None until it has told them."""

    def __init__(self, node: Node, node_name: str, kind: type[Settings]) -> None:
        self.node_name, self._kind = node_name, kind
        self.answer: Any = None
        self._client: Any = node.create_client(GetParameters, f"{node_name}/get_parameters")
        self._asked_at = -_ASK_AGAIN_S

    def ask(self) -> None:
        """Call it now and then: while DDS is still matching the two, a reply may be lost."""
        is_due = time.monotonic() - self._asked_at > _ASK_AGAIN_S
        if self.answer is None and is_due and self._client.service_is_ready():
            self._asked_at = time.monotonic()
            request = GetParameters.Request(names=list(self._kind.declarations()))
            self._client.call_async(request).add_done_callback(self._on_reply)

    def _on_reply(self, reply: Any) -> None:
        names, values = self._kind.declarations(), reply.result().values
        if len(values) == len(names) and all(value.type for value in values):
            given = map(parameter_value_to_python, values)
            self.answer = typed_settings(self._kind, dict(zip(names, given, strict=True)))


def _descriptor(value: Any, declaration: Declaration) -> ParameterDescriptor:
    unit = f" [{declaration.unit}]" if declaration.unit else ""
    descriptor = ParameterDescriptor(
        description=declaration.effect + unit,
        additional_constraints=" | ".join(declaration.choices),
        read_only=True,
    )
    if declaration.limits and isinstance(value, float):
        least, most = map(float, declaration.limits)
        descriptor.floating_point_range = [FloatingPointRange(from_value=least, to_value=most)]
    elif declaration.limits:
        least, most = map(int, declaration.limits)
        descriptor.integer_range = [IntegerRange(from_value=least, to_value=most, step=1)]
    return descriptor
