"""ROS parameters, derived from `Settings` declarations."""

from typing import Any

from rcl_interfaces.msg import FloatingPointRange, IntegerRange, ParameterDescriptor
from rclpy.node import Node

from headwise.settings import Declaration
from headwise.values import AnySettings, typed_settings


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
