"""A graph as a description for `ros2 launch`."""

import atexit
import os
import shutil
from collections.abc import Mapping
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from typing import Any

from ament_index_python.packages import PackageNotFoundError, get_package_prefix
from launch.actions import DeclareLaunchArgument, OpaqueFunction, Shutdown
from launch.launch_context import LaunchContext
from launch.launch_description import LaunchDescription
from launch_ros.actions import Node

from headwise.errors import InputError
from headwise.nodes.graph import GROUP_EXECUTABLE, MODULE_COMMAND, Graph, Process
from headwise.nodes.middleware import private_domain

_PACKAGE = "headwise"


def launch_description(graph: Graph[Any], launch_file: str) -> LaunchDescription:
    """Each option is a launch argument, which overrides the file given as `config`."""
    descriptions = {
        "config": "A YAML file that holds any of the other arguments but rviz",
        "rviz": "true to open RViz with the packaged layout, or the path of another layout",
    }
    for name, (default, declaration) in graph.options.declarations().items():
        descriptions[name] = declaration.effect + (
            f"; otherwise {default}" if default != "" else ""
        )
    arguments = [
        DeclareLaunchArgument(name, default_value="", description=description)
        for name, description in descriptions.items()
    ]
    layouts = Path(launch_file).parents[1] / "config"
    return LaunchDescription([*arguments, OpaqueFunction(function=_nodes, args=[graph, layouts])])


def _nodes(context: LaunchContext, graph: Graph[Any], layouts: Path) -> list[Node]:
    given = context.launch_configurations
    overrides = {name: given[name] for name in graph.options.declarations() if given[name]}
    config = Path(given["config"]).expanduser() if given["config"] else None
    options, processes = graph.configure(config, overrides, _command())
    if options.private_domain:
        until_exit = ExitStack()
        until_exit.enter_context(private_domain())
        atexit.register(until_exit.close)
    viewers = [] if given["rviz"].lower() in ("", "false") else [_rviz(given, options, layouts)]
    return [*map(_node, processes), *viewers]


def _rviz(given: Mapping[str, str], options: Any, layouts: Path) -> Node:
    """Closing it leaves the graph running."""
    if not shutil.which("rviz2"):
        raise InputError("rviz2 is not installed; install it, or leave rviz out")
    arguments = ["-d", str(Path(given["rviz"]).expanduser())]
    if given["rviz"].lower() == "true":
        arguments = ["-d", str(layouts / f"{options.pipeline}.rviz")]
        if options.pipeline == "room" and options.world_frame:
            arguments += ["-f", options.world_frame]
    return Node(
        executable="rviz2",
        arguments=arguments,
        namespace=options.namespace or None,
        parameters=[{"use_sim_time": options.use_sim_time}],
    )


def _node(process: Process) -> Node:
    executable, *arguments = _command()
    return Node(
        executable=executable,
        # On SIGTERM, `ros2 launch` exits and leaves its children running.
        arguments=[*arguments, *process.nodes, f"--parent={os.getpid()}"],
        exec_name=process.label,
        namespace=process.namespace or None,
        ros_arguments=process.ros_arguments(),
        output="screen",
        on_exit=partial(_end_graph, process),
    )


def _command() -> tuple[str, ...]:
    """colcon's script names the interpreter that has our dependencies. A wheel has none there."""
    try:
        script = Path(get_package_prefix(_PACKAGE), "lib", _PACKAGE, GROUP_EXECUTABLE)
    except (PackageNotFoundError, OSError):
        return MODULE_COMMAND
    return (str(script),) if script.exists() else MODULE_COMMAND


def _end_graph(process: Process, event: Any, context: LaunchContext) -> Shutdown | None:
    if context.is_shutdown:
        return None
    if event.returncode:  # only an exception makes `ros2 launch` exit with a failure
        raise RuntimeError(f"{process.label} failed; see its error above")
    return Shutdown(reason=f"{process.label} has finished")
