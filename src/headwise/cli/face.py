"""`headwise face`: each face's yaw, tilt and distance, from single cameras."""

import time
from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from headwise.cli import options
from headwise.cli.console import complain, progress_bars, reported
from headwise.cli.file_runs import VIDEO, share_cores
from headwise.errors import InputError

if TYPE_CHECKING:
    from headwise.formats.face_footage import FaceFootage

INPUT_HELP = "A bag, a folder of videos, one video, or a folder of unrelated stills."
_SLIDE_PX = (960, 720)

Lenses = Annotated[
    Path | None,
    typer.Option(
        "--calibration",
        metavar="FILE",
        help="A ROS camera_info YAML, or any rig file. Otherwise a bag's own, or a 60° view.",
    ),
]


def face(
    footage: Annotated[Path, typer.Argument(metavar="INPUT", help=INPUT_HELP)],
    out: options.OutFolder,
    calibration: Lenses = None,
    model: options.FaceModelFile = None,
    start: options.Start = 0.0,
    end: options.End = None,
    topics: options.Topics = None,
    video: Annotated[
        bool, typer.Option("--video", help=f"Also write {VIDEO}, or one for each camera.")
    ] = False,
    bag: options.ResultBag = False,
    timing: options.Timing = False,
    overwrite: options.Overwrite = False,
    assignments: options.Assignments = None,
) -> None:
    """Find faces with their yaw, tilt and distance, into faces.csv."""
    share_cores()
    from headwise.drawing.faces import draw_faces
    from headwise.face.footage import FootagePipelines
    from headwise.face.model import FaceModel
    from headwise.face.settings import FaceSettings
    from headwise.formats.face_footage import FaceFootage
    from headwise.formats.face_results import FACE_FILES, RIG_FILE, write_face_results
    from headwise.formats.outputs import Outputs
    from headwise.formats.prefetch import prefetched
    from headwise.formats.run_file import write_timing
    from headwise.formats.video_writer import write_video

    settings = options.settings_from(FaceSettings, assignments)
    face_model = FaceModel.load(model) if model else FaceModel.packaged(settings.features)
    if settings.features not in (face_model.features, FaceSettings().features):
        raise InputError(f"{model} takes {face_model.features} scores; leave features unset")
    frames = FaceFootage(footage, calibration, options.selection(start, end, topics))
    if bag and frames.stills:
        raise InputError(f"{footage} holds stills, which have no times; leave out --bag")
    pipelines = FootagePipelines(face_model, settings, frames.rolls, bool(frames.stills))
    videos = _video_names(frames) if video else {}
    files = [name for name in (*FACE_FILES, *videos.values()) if frames.cameras or name != RIG_FILE]
    outputs = Outputs(out, files, calibration, bag, timing)
    with ExitStack() as stack:
        drafts = stack.enter_context(outputs.drafts(overwrite))
        report = stack.enter_context(progress_bars())
        fixed = frames.fixed_cameras()
        results = stack.enter_context(write_face_results(drafts, frames.cameras, fixed, bag))
        timed = stack.enter_context(write_timing(drafts, timing))
        films = {
            source: stack.enter_context(write_video(drafts / name, frames.frame_rate))
            for source, name in videos.items()
        }
        shots = stack.enter_context(prefetched(frames))
        started = time.perf_counter()
        faces: set[tuple[str, int]] = set()
        for camera, frame in reported(shots, frames.length, "Finding faces", report):
            pipeline = pipelines.next_for(camera)
            with timed(frame.stamp_ns, frame.camera):
                states = pipeline.step(frame)
            results.write_faces(frame.camera, states)
            if video and frames.stills:
                films[""].write(draw_faces(frame.image, camera, states, _SLIDE_PX))
            elif video:
                size = (camera.width, camera.height)
                films[camera.name].write(draw_faces(frame.image, camera, states, size))
            faces.update((frame.camera, face_id) for face_id in states.rows["id"].tolist())
        count = results.run.steps
        rate = count / (time.perf_counter() - started)
        results.run.write([settings], frames.frame_counts, frames.skipped)

    if not faces:
        complain("warning", "found no face; for a camera on its side, --set camera_roll=90 or -90")
    print(f"{len(faces)} face(s) in {count} image(s), at {rate:.1f} images a second")
    print(outputs.announcement())


def _video_names(frames: "FaceFootage") -> dict[str, str]:
    """By camera. Stills make one slide show, which has no camera's name."""
    from headwise.geometry.camera_names import ros_name

    sources = [camera.name for camera in frames.cameras] or [""]
    if len(sources) == 1:
        return {sources[0]: VIDEO}
    return {source: VIDEO.replace(".", f"-{ros_name(source)}.") for source in sources}
