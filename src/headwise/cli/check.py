"""`headwise check`: what is wrong with a rig, before a run."""

from contextlib import ExitStack
from pathlib import Path
from typing import Annotated

import typer

from headwise.cli import options
from headwise.cli.console import one_line, progress_bars

VIEWS, COVERAGE = "views.png", "coverage.png"


def check(
    footage: Annotated[Path, typer.Argument(metavar="INPUT", help=options.INPUT_HELP)],
    calibration: options.RoomCalibration = None,
    out: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help=f"Save {VIEWS}, which shows people, and {COVERAGE} here."),
    ] = None,
    start: options.Start = 0.0,
    topics: options.Topics = None,
    up: options.Up = "auto",
    world_frame: options.WorldFrame = "",
    overwrite: options.Overwrite = False,
) -> None:
    """Tell which camera, clock or unit is wrong. Exits with 1 on a fault, and 0 on warnings."""
    import cv2

    from headwise.checking.illustration import Illustration
    from headwise.checking.inspection import inspect_footage
    from headwise.formats.results import result_folder
    from headwise.formats.room_footage import open_calibrated

    with ExitStack() as stack:
        if out:
            drafts = stack.enter_context(result_folder(out, (VIEWS, COVERAGE), overwrite))
        selection = options.selection(start, None, topics)
        source, described = open_calibrated(footage, calibration, selection, world_frame)
        with progress_bars() as report:
            inspection = inspect_footage(source, described, report)
        diagnosis = inspection.diagnosis
        for finding in diagnosis.findings:
            print(one_line(f"{'fault' if finding.is_fault else 'warning'}: {finding}"))
        print(one_line(inspection.summary(start)))
        if out:
            drawn = Illustration(inspection, up)
            for name, picture in ((VIEWS, drawn.views()), (COVERAGE, drawn.coverage())):
                (drafts / name).write_bytes(cv2.imencode(".png", picture)[1].tobytes())
    if out:
        print(f"Wrote {out / VIEWS}, {out / COVERAGE}")
    raise typer.Exit(1 if diagnosis.faults else 0)
