"""`headwise swarm`: each drone's place around the operator, from a recording."""

import time
from collections.abc import Iterator
from contextlib import ExitStack, closing
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from headwise.cli import options
from headwise.cli.console import complain, progress_bars, reported
from headwise.cli.file_runs import VIDEO, share_cores
from headwise.errors import InputError

if TYPE_CHECKING:
    from headwise.arrays import Floats
    from headwise.records import Table


def swarm(
    footage: Annotated[Path, typer.Argument(metavar="INPUT", help=options.INPUT_HELP)],
    out: options.OutFolder,
    calibration: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE",
            help="Lenses, and poses for cameras that stay still. Otherwise a bag's own.",
        ),
    ] = None,
    model: options.FaceModelFile = None,
    start: options.Start = 0.0,
    end: options.End = None,
    topics: options.Topics = None,
    video: options.Video = False,
    bag: options.ResultBag = False,
    timing: options.Timing = False,
    overwrite: options.Overwrite = False,
    assignments: options.Assignments = None,
) -> None:
    """Place each drone around the operator's face, into swarm.csv and faces.csv."""
    share_cores()
    from headwise.drawing.swarm_picture import SwarmPicture
    from headwise.face.footage import FootagePipelines
    from headwise.face.model import FaceModel
    from headwise.face.swarm import SwarmFusion
    from headwise.face.swarm_pipeline import SwarmSettings, fuse_recording
    from headwise.formats.face_footage import FaceFootage
    from headwise.formats.face_results import SWARM_FILES, write_swarm_results
    from headwise.formats.fixes import read_fixes
    from headwise.formats.outputs import Outputs
    from headwise.formats.prefetch import prefetched
    from headwise.formats.run_file import write_timing
    from headwise.formats.video_writer import write_video

    settings = options.settings_from(SwarmSettings, assignments)
    face_model = FaceModel.load(model) if model else FaceModel.packaged(settings.features)
    selection = options.selection(start, end, topics)
    frames = FaceFootage(footage, calibration, selection)
    if frames.stills:
        raise InputError(f"{footage} holds stills; give a bag or videos, or use `headwise face`")
    drones = [camera.name for camera in frames.cameras]
    settings.check_operator(drones)
    rolls = {drone: frames.rolls.get(drone, settings.camera_roll) for drone in drones}
    fixed = frames.fixed_cameras()
    fusion = SwarmFusion(settings, fixed, rolls)
    pipelines = FootagePipelines(face_model, settings, frames.rolls, are_stills=False)
    picture = SwarmPicture(frames.cameras, settings.safe_distance) if video else None

    def faces() -> Iterator[tuple[str, "Table"]]:
        for camera, frame in reported(shots, frames.length, "Placing drones", report):
            pipeline = pipelines.next_for(camera)
            with timed(frame.stamp_ns, camera.name):
                states = pipeline.step(frame)
            results.write_faces(camera.name, states)
            if picture:
                picture.show_faces(frame, camera, states)
            yield camera.name, states

    outputs = Outputs(out, [*SWARM_FILES] + [VIDEO] * video, calibration, bag, timing)
    with ExitStack() as stack:
        drafts = stack.enter_context(outputs.drafts(overwrite))
        report = stack.enter_context(progress_bars())
        results = stack.enter_context(
            write_swarm_results(
                drafts, frames.cameras, fixed, fusion.level, settings.safe_distance, bag
            )
        )
        timed = stack.enter_context(write_timing(drafts, timing))
        if video:
            film = stack.enter_context(write_video(drafts / VIDEO, frames.frame_rate))
        shots = stack.enter_context(prefetched(frames))
        fixes = stack.enter_context(closing(read_fixes(footage, frames.cameras, selection)))
        started, placed, fused = time.perf_counter(), 0, 0
        for state in fuse_recording(fusion, drones, faces(), fixes):
            results.write_swarm(state)
            if picture:
                film.write(picture.draw(state))
            placed, fused = placed + len(state.drones.rows), fused + len(state.operator.rows)
        images, rounds = frames.frame_counts.total(), results.run.steps
        rate = images / (time.perf_counter() - started)
        results.run.write([settings], frames.frame_counts, frames.skipped)

    if not placed:
        complain(
            "warning", f"found no face within {settings.operator_range:g} m to be the operator"
        )
    print(
        f"Placed {len(drones)} drone(s) in {placed} of {images} images, at {rate:.1f} "
        f"images a second; a head was fused from known poses in {fused} of {rounds} rounds"
    )
    if fused and fusion.level[2, 2] < 1:
        print(f"Up is {_vector(fusion.level[2])}, and pan's zero is {_vector(fusion.level[0])}")
    print(outputs.announcement())


def _vector(values: "Floats") -> str:
    return "({:.2f}, {:.2f}, {:.2f})".format(*values)
