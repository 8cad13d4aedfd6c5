"""`headwise train`: models for a user's own cameras."""

from contextlib import closing
from enum import Enum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from headwise.cli import options
from headwise.cli.console import complain, progress_bars, reported
from headwise.cli.face import Lenses
from headwise.errors import InputError

if TYPE_CHECKING:
    from headwise.geometry.rig import Rig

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
    out: Annotated[Path, typer.Option(metavar="FILE", help="The model file to write.")],
    footage: Annotated[
        Path | None,
        typer.Argument(metavar="INPUT", help=f"{options.INPUT_HELP} Otherwise, simulation."),
    ] = None,
    calibration: options.RoomCalibration = None,
    labels: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE", help="INPUT's truth as CSV. Otherwise, the room teaches itself."
        ),
    ] = None,
    model: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="The model that an unlabelled INPUT adapts."),
    ] = None,
    features: Annotated[
        Features, typer.Option(help="What describes each view of a head.")
    ] = Features.descriptor,
    up: options.Up = "auto",
    world_frame: options.WorldFrame = "",
    start: options.Start = 0.0,
    end: options.End = None,
    topics: options.Topics = None,
    seed: options.Seed = 0,
    overwrite: options.Overwrite = False,
) -> None:
    """Train a rig's pan model: from simulation, or from a recording with or without labels."""
    from headwise.formats.calibration import read_rig
    from headwise.formats.prefetch import prefetched
    from headwise.formats.results import result_folder
    from headwise.formats.room_footage import open_room
    from headwise.formats.tables import read_heads
    from headwise.room.levelling import level_rig
    from headwise.room.pan_model import PanModel
    from headwise.training.pan import cached_model, train_from_recording, train_from_simulation
    from headwise.training.self_teaching import teach

    is_self_taught = footage is not None and labels is None
    if labels and not footage:
        raise InputError("--labels describes INPUT; give the recording too")
    if model and not is_self_taught:
        raise InputError("--model is adapted to an unlabelled INPUT; otherwise leave it out")
    if is_self_taught and features != Features.descriptor:
        raise InputError(f"{features.value} features cannot teach themselves; add --labels")
    selection = options.selection(start, end, topics)
    with result_folder(out.parent, [out.name], overwrite) as drafts, progress_bars() as report:
        if footage is None:
            if calibration is None:
                raise InputError("there is no rig to train for; give --calibration or a bag")
            rig = _announced(level_rig(read_rig(calibration), None, up))
            trained = train_from_simulation(rig, features.value, seed, report)
        else:
            truth = read_heads(labels) if labels else []
            if labels and not truth:
                raise InputError(f"{labels} has no rows; add one for each head and frame")
            given = PanModel.load(model) if model else None
            recording, rig = open_room(footage, calibration, selection, world_frame)
            with closing(iter(recording)) as first_sets:
                rig = _announced(level_rig(rig, first_sets, up, given))
            with prefetched(recording) as frame_sets:
                if labels:
                    truth = [rig.level.table_in(table) for table in truth]
                    trained = train_from_recording(rig, frame_sets, truth, features.value, report)
                else:
                    watched = reported(frame_sets, recording.length, "Watching the room", report)
                    lesson = teach(rig, given or cached_model(rig, report), watched, report)
                    trained = lesson.model
        trained.save(drafts / out.name)
    if is_self_taught:
        print(
            f"{lesson.labels} weak labels. A view's error against those left out: "
            f"{lesson.error_before_deg:.1f}° before, {lesson.error_after_deg:.1f}° after, so the "
            f"{'adapted' if lesson.is_kept else 'old'} model is kept."
        )
    print("Wrote", out)


def _announced(rig: "Rig") -> "Rig":
    if about_up := rig.level.describe():
        complain("note", about_up)
    return rig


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


@app.command()
def networks(
    pointing04: Annotated[Path, typer.Option(metavar="DIR", help="The Pointing'04 pictures.")],
    clutter: Annotated[
        Path,
        typer.Option(metavar="DIR", help="Photos and transparent PNG objects, without people."),
    ],
    scratch: Annotated[Path, typer.Option(metavar="DIR", help="Room for 6 GB of sprites.")],
    out: options.OutFolder,
    effort: Annotated[
        float, typer.Option(min=0.0001, max=100, help="Scales the sprites and the steps.")
    ] = 1.0,
    seed: options.Seed = 0,
    overwrite: options.Overwrite = False,
) -> None:
    """Train the packaged head detector and descriptor. It takes about an hour."""
    from importlib.util import find_spec

    from headwise.formats.results import result_folder

    if not (find_spec("torch") and find_spec("onnx")):
        raise InputError("training networks needs PyTorch and onnx; install the `train` extra")
    from headwise.training.networks.recipe import Recipe, train_networks

    names = ["describer.onnx", "close_up.onnx", "detector.onnx"]
    with result_folder(out, names, overwrite) as drafts, progress_bars() as report:
        train_networks(Recipe(pointing04, clutter, scratch, seed, effort), drafts, report)
    print("Wrote", ", ".join(str(out / name) for name in names))
