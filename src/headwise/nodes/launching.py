"""A graph as a description for `ros2 launch`."""

from functools import partial
from pathlib import Path
from typing import Any

from ament_index_python.packages import PackageNotFoundError, get_package_prefix
from launch.actions import DeclareLaunchArgument, OpaqueFunction, Shutdown
from launch.launch_context import LaunchContext
from launch.launch_description import LaunchDescription
from launch_ros.actions import Node

from headwise.nodes.graph import GROUP_EXECUTABLE, MODULE_COMMAND, Graph, Process

_PACKAGE = "headwise"


def launch_description(graph: Graph[Any]) -> LaunchDescription:
    """Each option is a launch argument, which overrides the file given as `config`."""
    descriptions = {"config": "A YAML file that holds any of the other arguments"}
    for name, (default, declaration) in graph.options.declarations().items():
        descriptions[name] = declaration.effect + (
            f"; otherwise {default}" if default != "" else ""
        )
    arguments = [
        DeclareLaunchArgument(name, default_value="", description=description)
        for name, description in descriptions.items()
    ]
    return LaunchDescription([*arguments, OpaqueFunction(function=_nodes, args=[graph])])


def _nodes(context: LaunchContext, graph: Graph[Any]) -> list[Node]:
    given = context.launch_configurations
    overrides = {name: given[name] for name in graph.options.declarations() if given[name]}
    _, processes = graph.configure(Path(given["config"]) if given["config"] else None, overrides)
    return [_node(process) for process in processes]


def _node(process: Process) -> Node:
    executable, *arguments = _command()
    return Node(
        executable=executable,
        arguments=[*arguments, *process.nodes],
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
