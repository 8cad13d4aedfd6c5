"""`headwise up`: a live graph of nodes, without `ros2 launch`."""

from pathlib import Path
from typing import Annotated

import typer

from headwise.cli import options
from headwise.cli.console import progress_bars
from headwise.errors import InputError

app = typer.Typer(help="Run a graph of ROS nodes, until Ctrl-C.", no_args_is_help=True)


@app.command()
def room(
    config: Annotated[
        Path,
        typer.Argument(metavar="CONFIG", help="A file like config/room.yaml, or a calibration."),
    ],
    assignments: options.Assignments = None,
) -> None:
    """Track heads in a room's camera topics. --set overrides an option of CONFIG."""
    from headwise.formats.calibration import read_rig
    from headwise.nodes.room_graph import ROOM
    from headwise.nodes.runner import require_ros, running
    from headwise.training.pan import cached_model

    require_ros()
    chosen, processes = ROOM.configure(config, _overrides(assignments or []))
    rig = read_rig(Path(chosen.calibration))  # here, a fault is told once and not by every node
    if not chosen.model:
        with progress_bars() as report:
            cached_model(rig, report)
    with running(processes) as graph:
        graph.wait()


@app.command()
def swarm(
    config: Annotated[
        Path, typer.Argument(metavar="CONFIG", help="A file like config/swarm.yaml.")
    ],
    assignments: options.Assignments = None,
) -> None:
    """Place drones around an operator. --set overrides an option of CONFIG."""
    from headwise.nodes.runner import require_ros, running
    from headwise.nodes.swarm_graph import SWARM

    require_ros()
    with running(SWARM.configure(config, _overrides(assignments or []))[1]) as graph:
        graph.wait()


def _overrides(assignments: list[str]) -> dict[str, str]:
    parts = [assignment.partition("=") for assignment in assignments]
    for name, equals, _ in parts:
        if not equals:
            raise InputError(f"cannot set {name!r}; write NAME=VALUE")
    return {name.strip(): value.strip() for name, _, value in parts}
