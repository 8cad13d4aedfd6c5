"""A graph of nodes as data, for launch files and the command line alike.

`ros2 launch` may run under an interpreter that lacks our dependencies, so this module and those
that describe graphs import no more than PyYAML.
"""

import json
import logging
import re
import sys
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from importlib.util import find_spec
from pathlib import Path
from typing import Any, Generic, TypeVar

from headwise.errors import InputError
from headwise.settings import Settings, parameter
from headwise.values import typed_settings

GROUP_EXECUTABLE = "node_group"
MODULE_COMMAND = (sys.executable, "-m", "headwise.nodes.main")
_ROS_NAME = re.compile(r"/?[A-Za-z_]\w*(/[A-Za-z_]\w*)*", re.ASCII)

_log = logging.getLogger(__name__)


def check_ros_name(name: str) -> None:
    if not _ROS_NAME.fullmatch(name):
        raise InputError(
            f"{name!r} is not a ROS name; use letters, digits and underscores between slashes, and "
            "start no part with a digit"
        )


def listed(names: str) -> list[str]:
    """An option's names, given with commas between."""
    return [name.strip() for name in names.split(",") if name.strip()]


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
            if value not in (
                "",
                [],
            ):  # an option that was left out must not mask the parameter file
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
    private_domain: bool = parameter(
        False, "Keep the graph on this host, in a ROS domain that nothing else uses"
    )
    world_frame: str = parameter("", "The name of the world's tf frame; otherwise map")
    up: str = parameter("", "The world's upward axis, such as -y; otherwise it is found")
    frames: bool = parameter(True, "Run the frames node, where tf2_ros is installed")
    out: str = parameter("", "A folder to record the results in", unit="folder")
    overwrite: bool = parameter(False, "Replace earlier results there")

    @property
    def world(self) -> dict[str, Any]:
        """Parameters of the nodes that work in the world's frame."""
        return {"world_frame": self.world_frame, "up": self.up}

    @property
    def saving(self) -> dict[str, Any]:
        """Parameters of a recorder."""
        return {"out": self.out, "overwrite": self.overwrite}

    def frames_node(self) -> list[str]:
        """The `frames` node, if it is wanted and can run."""
        if self.frames and find_spec("tf2_ros") is None:
            _log.warning(
                "tf2_ros is not installed, so tf is neither read nor published; source a ROS 2 "
                "installation, or set frames to false"
            )
            return []
        return ["frames"] * self.frames

    def process(
        self,
        nodes: Sequence[str],
        parameters: Mapping[str, Any],
        remappings: Mapping[str, str],
        namespace: str = "",
    ) -> Process:
        """Nodes that always run together. `namespace` lies within ours."""
        if self.use_sim_time:
            parameters = {**parameters, "use_sim_time": True}
        namespace = "/".join(filter(None, [self.namespace.rstrip("/"), namespace]))
        return Process(tuple(nodes), parameters, remappings, namespace, self.params_file)

    def processes(
        self,
        nodes: Sequence[str],
        parameters: Mapping[str, Any],
        remappings: Mapping[str, str],
        namespace: str = "",
    ) -> list[Process]:
        """One process for nodes that share images, or one each if the graph is split."""
        groups = [[node] for node in nodes] if self.split else [nodes]
        return [self.process(group, parameters, remappings, namespace) for group in groups]


Options = TypeVar("Options", bound=GraphOptions)


@dataclass(frozen=True)
class Graph(Generic[Options]):
    """`read` gives a configuration file's options and its other sections, by name.

    `describe` turns both into processes. Before that, `survey` may add sections with the help of
    the command that runs the nodes, which has our dependencies.
    """

    options: type[Options]
    read: Callable[[Path], tuple[dict[str, Any], dict[str, Any]]]
    describe: Callable[[Options, Mapping[str, Any]], list[Process]]
    survey: Callable[[Options, Sequence[str]], dict[str, Any]] | None = None

    def configure(
        self,
        config: Path | None,
        overrides: Mapping[str, Any],
        command: Sequence[str] = MODULE_COMMAND,
    ) -> tuple[Options, list[Process]]:
        """Paths in a file are relative to it, and those in `overrides` to the working folder."""
        values, sections = self.read(config) if config else ({}, {})
        options = typed_settings(self.options, {**values, **overrides})
        for name, (_, declaration) in options.declarations().items():
            if declaration.unit in ("path", "folder") and getattr(options, name):
                folder = config.parent if config and name not in overrides else Path()
                path = (folder / Path(getattr(options, name)).expanduser()).absolute()
                if declaration.unit == "path" and not path.exists():
                    raise InputError(f"{name} is {path}, which does not exist; check the path")
                located: dict[str, Any] = {name: str(path)}
                options = replace(options, **located)
        if self.survey:
            sections |= self.survey(options, command)
        return options, self.describe(options, sections)
