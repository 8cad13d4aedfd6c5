"""`headwise up`: a graph of nodes, without `ros2 launch`."""

from contextlib import nullcontext
from enum import Enum
from pathlib import Path
from typing import Annotated

import typer

from headwise.cli import options
from headwise.errors import UNMET_STATUS, InputError
from headwise.nodes.graph import GraphOptions, Process
from headwise.nodes.middleware import private_domain
from headwise.nodes.runner import ProcessFailed, require_ros, running

app = typer.Typer(help="Run a graph of ROS nodes, live or on a recording.", no_args_is_help=True)


class Pipeline(str, Enum):
    room = "room"
    swarm = "swarm"


@app.command()
def room(
    config: Annotated[
        Path | None,
        typer.Argument(
            metavar="CONFIG",
            help="A file like config/room.yaml, or a calibration. Otherwise topics calibrate it.",
        ),
    ] = None,
    assignments: options.Assignments = None,
) -> None:
    """Track heads in a room's camera topics. --set overrides an option of CONFIG."""
    from headwise.formats.calibration import read_rig
    from headwise.nodes.room_graph import ROOM

    require_ros()
    chosen, processes = ROOM.configure(config, _overrides(assignments or []))
    if chosen.calibration and not chosen.recording:
        read_rig(Path(chosen.calibration))  # here, a fault is told once and not by every node
    _run(chosen, processes)


@app.command()
def swarm(
    config: Annotated[
        Path, typer.Argument(metavar="CONFIG", help="A file like config/swarm.yaml.")
    ],
    assignments: options.Assignments = None,
) -> None:
    """Place drones around an operator. --set overrides an option of CONFIG."""
    from headwise.nodes.swarm_graph import SWARM

    require_ros()
    _run(*SWARM.configure(config, _overrides(assignments or [])))


@app.command()
def replay(
    recording: Annotated[Path, typer.Argument(metavar="INPUT", help=options.INPUT_HELP)],
    out: options.OutFolder,
    pipeline: Annotated[Pipeline, typer.Option(help="Which graph to run.")] = Pipeline.room,
    calibration: options.RoomCalibration = None,
    model: Annotated[
        Path | None, typer.Option(metavar="FILE", help="A model from `headwise train`.")
    ] = None,
    truth: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Score the results against this.")
    ] = None,
    require: options.Require = None,
    start: options.Start = 0.0,
    end: options.End = None,
    topics: options.Topics = None,
    real_time: Annotated[
        bool, typer.Option("--real-time", help="Keep the recorded pace, even if frames drop.")
    ] = False,
    overwrite: options.Overwrite = False,
    assignments: options.Assignments = None,
) -> None:
    """Play a recording through the nodes, record and score it. --set changes other options."""
    from headwise.nodes.replay_graph import REPLAY

    require_ros()
    options.selection(start, end, topics)  # refuses a bad one in the command line's words
    given = {
        "recording": recording,
        "out": out,
        "pipeline": pipeline.value,
        "calibration": calibration or "",
        "model": model or "",
        "truth": truth or "",
        "require": ",".join(require or ()),
        "start": start,
        "end": end or 0.0,
        "topics": ",".join(topics or ()),
        "real_time": real_time,
        "overwrite": overwrite,
    }
    try:
        _run(*REPLAY.configure(None, given | _overrides(assignments or [])))
    except ProcessFailed as failure:
        if failure.status == UNMET_STATUS:
            raise typer.Exit(UNMET_STATUS) from failure
        raise


def _run(chosen: GraphOptions, processes: list[Process]) -> None:
    with private_domain() if chosen.private_domain else nullcontext(), running(processes) as graph:
        graph.wait()


def _overrides(assignments: list[str]) -> dict[str, str]:
    parts = [assignment.partition("=") for assignment in assignments]
    for name, equals, _ in parts:
        if not equals:
            raise InputError(f"cannot set {name!r}; write NAME=VALUE")
    return {name.strip(): value.strip() for name, _, value in parts}
