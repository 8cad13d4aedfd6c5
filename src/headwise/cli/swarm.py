"""`headwise swarm`: each drone's place around the operator, from a recording."""

import time
from collections.abc import Iterator
from contextlib import ExitStack, closing
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from headwise.cli import options
from headwise.cli.console import complain, progress_bars, reported
from headwise.cli.face import FACES, VIDEO
from headwise.errors import InputError

if TYPE_CHECKING:
    from headwise.arrays import Floats
    from headwise.records import Table

SWARM = "swarm.csv"


def swarm(
    footage: Annotated[Path, typer.Argument(metavar="INPUT", help=options.INPUT_HELP)],
    out: options.OutFolder,
    calibration: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE",
            help="Lenses, and poses for cameras that stay still. Otherwise a bag's own lenses.",
        ),
    ] = None,
    model: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE", help="A model from `headwise train face`. Otherwise the packaged one."
        ),
    ] = None,
    video: Annotated[bool, typer.Option("--video", help=f"Also write {VIDEO}.")] = False,
    overwrite: options.Overwrite = False,
    assignments: options.Assignments = None,
) -> None:
    """Place each drone around the operator's face, into swarm.csv and faces.csv."""
    from headwise.drawing.swarm_picture import SwarmPicture
    from headwise.face.footage import FootagePipelines
    from headwise.face.model import FaceModel
    from headwise.face.swarm import SwarmFusion
    from headwise.face.swarm_pipeline import SwarmSettings, fuse_recording
    from headwise.formats.calibration import read_fixed_cameras
    from headwise.formats.face_footage import FaceFootage
    from headwise.formats.faces import FACE_COLUMNS
    from headwise.formats.fixes import read_fixes
    from headwise.formats.prefetch import prefetched
    from headwise.formats.results import result_folder
    from headwise.formats.swarm_table import write_swarm
    from headwise.formats.tables import write_tables
    from headwise.formats.video_writer import write_video

    settings = options.settings_from(SwarmSettings, assignments)
    face_model = FaceModel.load(model) if model else FaceModel.packaged(settings.features)
    frames = FaceFootage(footage, calibration)
    if frames.stills:
        raise InputError(f"{footage} holds stills; give a bag or videos, or use `headwise face`")
    drones = [camera.name for camera in frames.cameras]
    settings.check_operator(drones)
    rolls = {drone: frames.rolls.get(drone, settings.camera_roll) for drone in drones}
    fusion = SwarmFusion(settings, read_fixed_cameras(calibration) if calibration else (), rolls)
    pipelines = FootagePipelines(frames, face_model, settings)
    picture = SwarmPicture(frames.cameras, settings.safe_distance) if video else None

    def faces() -> Iterator[tuple[str, "Table"]]:
        for camera, frame in reported(shots, frames.length, "Placing drones", report):
            states = pipelines.next_for(camera).step(frame)
            face_table.write(states, source=camera.name)
            if picture:
                picture.show_faces(frame, camera, states)
            yield camera.name, states

    names = [SWARM, FACES, VIDEO] if video else [SWARM, FACES]
    with ExitStack() as stack:
        drafts = stack.enter_context(result_folder(out, names, overwrite))
        report = stack.enter_context(progress_bars())
        table = stack.enter_context(write_swarm(drafts / SWARM))
        face_table = stack.enter_context(write_tables(drafts / FACES, FACE_COLUMNS))
        if video:
            film = stack.enter_context(write_video(drafts / VIDEO, frames.frame_rate))
        shots = stack.enter_context(prefetched(frames))
        fixes = stack.enter_context(closing(read_fixes(footage, frames.cameras)))
        started, placed, fused, rounds = time.perf_counter(), 0, 0, 0
        for state in fuse_recording(fusion, drones, faces(), fixes):
            table.write(state)
            if picture:
                film.write(picture.draw(state))
            placed, fused = placed + len(state.drones.rows), fused + len(state.operator.rows)
            rounds += 1
        rate = frames.length / (time.perf_counter() - started)

    if not placed:
        complain(
            "warning", f"found no face within {settings.operator_range:g} m to be the operator"
        )
    print(
        f"Placed {len(drones)} drone(s) in {placed} of {frames.length} images, at {rate:.1f} "
        f"images a second; a head was fused from known poses in {fused} of {rounds} rounds"
    )
    if fused and fusion.level[2, 2] < 1:
        print(f"Up is {_vector(fusion.level[2])}, and pan's zero is {_vector(fusion.level[0])}")
    print("Wrote", ", ".join(str(out / name) for name in names))


def _vector(values: "Floats") -> str:
    return "({:.2f}, {:.2f}, {:.2f})".format(*values)
