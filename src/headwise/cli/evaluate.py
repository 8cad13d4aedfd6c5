"""`headwise evaluate`: a result's metrics and report."""

from pathlib import Path
from typing import Annotated

import typer

from headwise.cli import options
from headwise.errors import UNMET_STATUS

"""1 is an error, and 2 a wrong command line."""


def evaluate(
    result: Annotated[
        Path,
        typer.Argument(
            metavar="RESULT_DIR", help="The --out of room, face or swarm, or its table."
        ),
    ],
    truth: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE",
            help="A CSV file with the result's columns, a bag of poses, or the --out of simulate.",
        ),
    ] = None,
    topics: Annotated[
        list[str] | None,
        typer.Option(
            "--topic", metavar="TOPIC", help="Poses in the bag, or /tf:FRAME. May be repeated."
        ),
    ] = None,
    frame: Annotated[
        str,
        typer.Option(metavar="NAME", help="The result's frame in tf, if the poses are in another."),
    ] = "",
    forward: Annotated[
        str, typer.Option(metavar="AXIS", help="The axis of a pose that the face looks along.")
    ] = "x",
    head_offset: Annotated[
        tuple[float, float, float],
        typer.Option(metavar="X Y Z", help="The head's centre in a pose's own frame, in metres."),
    ] = (0.0, 0.0, 0.0),
    time_offset: Annotated[
        float, typer.Option(metavar="S", help="Seconds to add to the truth's times.")
    ] = 0.0,
    gate: Annotated[
        float, typer.Option(metavar="M", help="How near a track must be to a person's head.")
    ] = 0.3,
    compare: Annotated[
        Path | None, typer.Option(metavar="OTHER_DIR", help="A second run to show beside this one.")
    ] = None,
    require: options.Require = None,
    out: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Write there, instead of in RESULT_DIR.")
    ] = None,
    overwrite: options.Overwrite = False,
) -> None:
    """Describe a result and score it against truth, into metrics.json and report.html."""
    from headwise.formats.results import METRICS, REPORT
    from headwise.report import PoseChoice, writing

    document = writing.evaluate(
        result,
        truth,
        poses=PoseChoice(tuple(topics or ()), frame, forward, head_offset),
        time_offset_s=time_offset,
        gate_m=gate,
        compare=compare,
        require=require or (),
        out=out,
        overwrite=overwrite,
    )
    print(*writing.headline(document), sep="\n")
    folder = out or (result if result.is_dir() else result.parent)
    print(f"Wrote {folder / METRICS}, {folder / REPORT}")
    if not document["passed"]:
        raise typer.Exit(UNMET_STATUS)
