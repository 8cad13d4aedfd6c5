"""`headwise train`: models for a user's own cameras."""

from enum import Enum
from pathlib import Path
from typing import Annotated

import typer

from headwise.cli import options
from headwise.cli.console import progress_bars
from headwise.cli.face import Lenses
from headwise.errors import InputError

app = typer.Typer(help="Train a model.", no_args_is_help=True)


class Features(str, Enum):
    hog = "hog"
    colour = "colour"
    descriptor = "descriptor"


class FaceFeatures(str, Enum):
    descriptor = "descriptor"
    haar = "haar"


@app.command()
def room(
    calibration: options.Calibration,
    out: Annotated[Path, typer.Option(metavar="FILE", help="The model file to write.")],
    footage: Annotated[
        Path | None,
        typer.Argument(metavar="INPUT", help=f"{options.INPUT_HELP} Otherwise, simulation."),
    ] = None,
    labels: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="INPUT's truth: time, id, x, y, z and pan_deg, as CSV."),
    ] = None,
    features: Annotated[
        Features, typer.Option(help="What describes each view of a head.")
    ] = Features.descriptor,
    seed: options.Seed = 0,
    overwrite: options.Overwrite = False,
) -> None:
    """Train a rig's pan model, from simulation or from a labelled recording."""
    from headwise.cli.footage import open_room
    from headwise.formats.calibration import read_rig
    from headwise.formats.prefetch import prefetched
    from headwise.formats.results import result_folder
    from headwise.formats.tables import read_heads
    from headwise.training.pan import train_from_recording, train_from_simulation

    if (footage is None) != (labels is None):
        raise InputError("INPUT and --labels go together; give both, or neither to use simulation")
    with result_folder(out.parent, [out.name], overwrite) as drafts, progress_bars() as report:
        if footage and labels:
            truth = read_heads(labels)
            if not truth:
                raise InputError(f"{labels} has no rows; add one for each head and frame")
            recording, rig = open_room(footage, calibration)
            with prefetched(recording) as frame_sets:
                model = train_from_recording(rig, frame_sets, truth, features.value, report)
        else:
            model = train_from_simulation(read_rig(calibration), features.value, seed, report)
        model.save(drafts / out.name)
    print("Wrote", out)


@app.command()
def face(
    out: Annotated[Path, typer.Option(metavar="FILE", help="The model file to write.")],
    footage: Annotated[
        Path | None,
        typer.Argument(
            metavar="INPUT", help="Footage to adapt the packaged model to. Otherwise, simulation."
        ),
    ] = None,
    labels: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="INPUT's truth, with the columns of faces.csv."),
    ] = None,
    calibration: Lenses = None,
    features: Annotated[
        FaceFeatures, typer.Option(help="What scores each face.")
    ] = FaceFeatures.descriptor,
    pointing04: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="Real faces for Haar scores, beside the simulated ones."),
    ] = None,
    seed: options.Seed = 0,
    overwrite: options.Overwrite = False,
) -> None:
    """Train a face model, from simulation or from labelled footage."""
    from headwise.formats.face_footage import FaceFootage
    from headwise.formats.results import result_folder
    from headwise.training.face import train_from_simulation
    from headwise.training.face_footage import train_from_footage

    if (footage is None) != (labels is None):
        raise InputError("INPUT and --labels go together; give both, or neither to use simulation")
    if calibration and not footage:
        raise InputError("--calibration describes INPUT; leave it out, as a model suits any lens")
    if pointing04 and (footage or features != FaceFeatures.haar):
        raise InputError("--pointing04 needs --features haar and no INPUT; otherwise leave it out")
    with result_folder(out.parent, [out.name], overwrite) as drafts, progress_bars() as report:
        if footage and labels:
            frames = FaceFootage(footage, calibration)
            model = train_from_footage(frames, labels, features.value, seed, report)
        else:
            model = train_from_simulation(features.value, seed, pointing04, report)
        model.save(drafts / out.name)
    print("Wrote", out)
