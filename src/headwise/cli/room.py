"""`headwise room`: heads and their directions, from a recording."""

import time
from contextlib import ExitStack
from pathlib import Path
from typing import Annotated

import typer

from headwise.cli import options
from headwise.cli.console import complain, progress_bars, reported

HEADS, VIDEO = "heads.csv", "annotated.mp4"


def room(
    footage: Annotated[Path, typer.Argument(metavar="INPUT", help=options.INPUT_HELP)],
    calibration: options.Calibration,
    out: options.OutFolder,
    model: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE",
            help="A model from `headwise train room`. Otherwise one is trained for the rig, once.",
        ),
    ] = None,
    video: Annotated[bool, typer.Option("--video", help=f"Also write {VIDEO}.")] = False,
    overwrite: options.Overwrite = False,
    assignments: options.Assignments = None,
) -> None:
    """Track heads and their directions in a recording, into heads.csv and attention.csv."""
    from headwise.drawing.room_picture import RoomPicture
    from headwise.formats.attention_files import ATTENTION_FILE, GROUPS_FILE, write_attention
    from headwise.formats.prefetch import prefetched
    from headwise.formats.results import result_folder
    from headwise.formats.room_footage import open_room
    from headwise.formats.tables import HEAD_COLUMNS, write_tables
    from headwise.formats.video_writer import write_video
    from headwise.room.attention import Attention
    from headwise.room.pan_model import PanModel
    from headwise.room.pipeline import RoomPipeline
    from headwise.room.settings import AttentionSettings, PanSettings, TrackerSettings
    from headwise.training.pan import cached_model

    kinds = (TrackerSettings, PanSettings, AttentionSettings)
    tracking, smoothing, attending = options.settings_from_all(kinds, assignments)
    names = [HEADS, ATTENTION_FILE, GROUPS_FILE] + [VIDEO] * video
    with ExitStack() as stack:
        drafts = stack.enter_context(result_folder(out, names, overwrite))
        given_model = PanModel.load(model) if model else None
        recording, rig = open_room(footage, calibration)
        report = stack.enter_context(progress_bars())
        pan_model = cached_model(rig, report) if given_model is None else given_model
        pipeline = RoomPipeline(rig, pan_model, tracking, smoothing)
        attention = Attention(rig, attending)

        heads = stack.enter_context(write_tables(drafts / HEADS, HEAD_COLUMNS))
        write_looks = stack.enter_context(write_attention(drafts, rig))
        if video:
            picture = RoomPicture(rig)
            film = stack.enter_context(write_video(drafts / VIDEO, recording.frame_rate))
        frame_sets = stack.enter_context(prefetched(recording))
        started, count, ids = time.perf_counter(), 0, set()
        for frame_set in reported(frame_sets, recording.length, "Tracking", report):
            states = pipeline.step(frame_set)
            looks = attention.step(states)
            heads.write(states)
            write_looks(looks)
            if video:
                film.write(picture.draw(frame_set, states, looks))
            count += 1
            ids.update(states.rows["id"].tolist())
        rate = count / (time.perf_counter() - started)

    if not ids:
        complain("warning", "found nobody; check that the calibration belongs to this recording")
    print(
        f"{len(ids)} track(s) in {count} frame sets from {len(rig.cameras)} cameras, "
        f"at {rate:.1f} sets a second"
    )
    print("Wrote", ", ".join(str(out / name) for name in names))
