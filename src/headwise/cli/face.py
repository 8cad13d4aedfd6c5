"""`headwise face`: each face's yaw, tilt and distance, from single cameras."""

import time
from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from headwise.cli import options
from headwise.cli.console import complain, progress_bars, reported
from headwise.errors import InputError

if TYPE_CHECKING:
    from headwise.formats.face_footage import FaceFootage

FACES, VIDEO = "faces.csv", "annotated.mp4"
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
    model: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE", help="A model from `headwise train face`. Otherwise the packaged one."
        ),
    ] = None,
    video: Annotated[
        bool, typer.Option("--video", help=f"Also write {VIDEO}, or one for each camera.")
    ] = False,
    overwrite: options.Overwrite = False,
    assignments: options.Assignments = None,
) -> None:
    """Find faces with their yaw, tilt and distance, into faces.csv."""
    from headwise.drawing.faces import draw_faces
    from headwise.face.footage import FootagePipelines
    from headwise.face.model import FaceModel
    from headwise.face.settings import FaceSettings
    from headwise.formats.face_footage import FaceFootage
    from headwise.formats.faces import FACE_COLUMNS
    from headwise.formats.prefetch import prefetched
    from headwise.formats.results import result_folder
    from headwise.formats.tables import write_tables
    from headwise.formats.video_writer import write_video

    settings = options.settings_from(FaceSettings, assignments)
    face_model = FaceModel.load(model) if model else FaceModel.packaged(settings.features)
    if settings.features not in (face_model.features, FaceSettings().features):
        raise InputError(f"{model} takes {face_model.features} scores; leave features unset")
    frames = FaceFootage(footage, calibration)
    pipelines = FootagePipelines(frames, face_model, settings)
    videos = _video_names(frames) if video else {}
    names = [FACES, *videos.values()]
    with ExitStack() as stack:
        drafts = stack.enter_context(result_folder(out, names, overwrite))
        report = stack.enter_context(progress_bars())
        table = stack.enter_context(write_tables(drafts / FACES, FACE_COLUMNS))
        films = {
            source: stack.enter_context(write_video(drafts / name, frames.frame_rate))
            for source, name in videos.items()
        }
        shots = stack.enter_context(prefetched(frames))
        started, count = time.perf_counter(), 0
        faces: set[tuple[str, int]] = set()
        for camera, frame in reported(shots, frames.length, "Finding faces", report):
            states = pipelines.next_for(camera).step(frame)
            table.write(states, source=frame.camera)
            if video and frames.stills:
                films[""].write(draw_faces(frame.image, camera, states, _SLIDE_PX))
            elif video:
                size = (camera.width, camera.height)
                films[camera.name].write(draw_faces(frame.image, camera, states, size))
            count += 1
            faces.update((frame.camera, face_id) for face_id in states.rows["id"].tolist())
        rate = count / (time.perf_counter() - started)

    if not faces:
        complain("warning", "found no face; for a camera on its side, --set camera_roll=90 or -90")
    print(f"{len(faces)} face(s) in {count} image(s), at {rate:.1f} images a second")
    print("Wrote", ", ".join(str(out / name) for name in names))


def _video_names(frames: "FaceFootage") -> dict[str, str]:
    """By camera. Stills make one slide show, which has no camera's name."""
    from headwise.formats.camera_names import ros_name

    sources = [camera.name for camera in frames.cameras] or [""]
    if len(sources) == 1:
        return {sources[0]: VIDEO}
    return {source: VIDEO.replace(".", f"-{ros_name(source)}.") for source in sources}
