"""A graph of nodes as data, for launch files and the command line alike.

`ros2 launch` may run under an interpreter that lacks our dependencies, so this module and those
that describe graphs import no more than PyYAML.
"""

import json
import re
import sys
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Generic, TypeVar

from headwise.errors import InputError
from headwise.settings import Settings, parameter
from headwise.values import typed_settings

GROUP_EXECUTABLE = "node_group"
MODULE_COMMAND = (sys.executable, "-m", "headwise.nodes.main")
_ROS_NAME = re.compile(r"/?[A-Za-z_]\w*(/[A-Za-z_]\w*)*", re.ASCII)


def check_ros_name(name: str) -> None:
    if not _ROS_NAME.fullmatch(name):
        raise InputError(
            f"{name!r} is not a ROS name; use letters, digits and underscores between slashes, and "
            "start no part with a digit"
        )


@dataclass(frozen=True)
class Process:
    """Nodes that run together, with the same parameters and remappings.

    When one process ends, its whole graph does.
    """

    nodes: tuple[str, ...]
    parameters: Mapping[str, Any] = field(default_factory=dict)
    remappings: Mapping[str, str] = field(default_factory=dict)
    namespace: str = ""
    params_file: str = ""

    def __post_init__(self) -> None:
        namespaces = [self.namespace] if self.namespace else []
        for name in (*namespaces, *self.remappings, *self.remappings.values()):
            check_ros_name(name)

    @property
    def label(self) -> str:
        return self.nodes[0]

    def ros_arguments(self) -> list[str]:
        """What follows `--ros-args`, less the namespace, which `ros2 launch` may add to."""
        arguments = ["--params-file", self.params_file] if self.params_file else []
        for name, value in self.parameters.items():
            if value != "":  # an option that was left out must not mask the parameter file
                arguments += ["-p", f"{name}:={json.dumps(value, ensure_ascii=False)}"]
        for source, target in self.remappings.items():
            arguments += ["-r", f"{source}:={target}"]
        return arguments


@dataclass(frozen=True)
class GraphOptions(Settings):
    """Keys of a graph's configuration file, which are also its launch arguments."""

    namespace: str = parameter("", "The namespace of every node and topic")
    params_file: str = parameter("", "A ROS parameter file for the nodes", unit="path")
    use_sim_time: bool = parameter(False, "Follow /clock")
    split: bool = parameter(False, "Give every node a process of its own")

    def processes(
        self,
        nodes: Sequence[str],
        parameters: Mapping[str, Any],
        remappings: Mapping[str, str],
        namespace: str = "",
    ) -> list[Process]:
        """One process for nodes that share images, or one each. `namespace` lies within ours."""
        groups = [(node,) for node in nodes] if self.split else [tuple(nodes)]
        if self.use_sim_time:
            parameters = {**parameters, "use_sim_time": True}
        namespace = "/".join(filter(None, [self.namespace.rstrip("/"), namespace]))
        return [
            Process(group, parameters, remappings, namespace, self.params_file) for group in groups
        ]


Options = TypeVar("Options", bound=GraphOptions)


@dataclass(frozen=True)
class Graph(Generic[Options]):
    """`read` gives a configuration file's options and its other sections, by name.

    `describe` turns both into processes.
    """

    options: type[Options]
    read: Callable[[Path], tuple[dict[str, Any], dict[str, Any]]]
    describe: Callable[[Options, Mapping[str, Any]], list[Process]]

    def configure(
        self, config: Path | None, overrides: Mapping[str, Any]
    ) -> tuple[Options, list[Process]]:
        """Paths in a file are relative to it, and those in `overrides` to the working folder."""
        values, sections = self.read(config) if config else ({}, {})
        options = typed_settings(self.options, {**values, **overrides})
        for name, (_, declaration) in options.declarations().items():
            if declaration.unit == "path" and getattr(options, name):
                folder = config.parent if config and name not in overrides else Path()
                path = (folder / Path(getattr(options, name)).expanduser()).absolute()
                if not path.exists():
                    raise InputError(f"{name} is {path}, which does not exist; check the path")
                located: dict[str, Any] = {name: str(path)}
                options = replace(options, **located)
        return options, self.describe(options, sections)
