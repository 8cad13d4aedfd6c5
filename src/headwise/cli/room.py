"""`headwise room`: heads and their directions, from a recording."""

import time
from contextlib import ExitStack, closing
from pathlib import Path
from typing import Annotated

import typer

from headwise.cli import options
from headwise.cli.console import complain, progress_bars, reported
from headwise.cli.file_runs import VIDEO, share_cores


def room(
    footage: Annotated[Path, typer.Argument(metavar="INPUT", help=options.INPUT_HELP)],
    out: options.OutFolder,
    calibration: options.RoomCalibration = None,
    model: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE",
            help="A model from `headwise train room`. Otherwise one is trained for the rig, once.",
        ),
    ] = None,
    up: options.Up = "auto",
    world_frame: options.WorldFrame = "",
    start: options.Start = 0.0,
    end: options.End = None,
    topics: options.Topics = None,
    video: options.Video = False,
    bag: options.ResultBag = False,
    timing: options.Timing = False,
    overwrite: options.Overwrite = False,
    assignments: options.Assignments = None,
) -> None:
    """Track heads and their directions in a recording, into heads.csv and attention.csv."""
    share_cores()
    from headwise.drawing.room_picture import RoomPicture
    from headwise.formats.outputs import Outputs
    from headwise.formats.prefetch import prefetched
    from headwise.formats.room_footage import open_room
    from headwise.formats.room_results import ROOM_FILES, write_room_results
    from headwise.formats.run_file import write_timing
    from headwise.formats.video_writer import write_video
    from headwise.messages.frames import WORLD_FRAME
    from headwise.room.attention import Attention
    from headwise.room.levelling import level_rig
    from headwise.room.pan_model import PanModel
    from headwise.room.pipeline import RoomPipeline
    from headwise.room.settings import AttentionSettings, PanSettings, TrackerSettings
    from headwise.training.pan import cached_model

    kinds = (TrackerSettings, PanSettings, AttentionSettings)
    tracking, smoothing, attending = settings = options.settings_from_all(kinds, assignments)
    selection = options.selection(start, end, topics)
    outputs = Outputs(out, [*ROOM_FILES] + [VIDEO] * video, calibration, bag, timing)
    with ExitStack() as stack:
        drafts = stack.enter_context(outputs.drafts(overwrite))
        given_model = PanModel.load(model) if model else None
        recording, rig = open_room(footage, calibration, selection, world_frame)
        with closing(iter(recording)) as first_sets:
            rig = level_rig(rig, first_sets, up, given_model)
        if about_up := rig.level.describe():
            complain("note", about_up)
        report = stack.enter_context(progress_bars())
        pan_model = cached_model(rig, report) if given_model is None else given_model
        frame_sets = stack.enter_context(prefetched(recording))
        pipeline = RoomPipeline(rig, pan_model, tracking, smoothing)
        attention = Attention(rig, attending)

        results = stack.enter_context(
            write_room_results(drafts, rig, bag, world_frame or WORLD_FRAME)
        )
        timed = stack.enter_context(write_timing(drafts, timing))
        if video:
            picture = RoomPicture(rig)
            film = stack.enter_context(write_video(drafts / VIDEO, recording.frame_rate))
        started, ids = time.perf_counter(), set()
        for frame_set in reported(frame_sets, recording.length, "Tracking", report):
            with timed(frame_set.stamp_ns, ""):
                states = pipeline.step(frame_set)
                looks = attention.step(states)
            results.write_heads(rig.level.table_out(states))
            results.write_attention(looks)
            if video:
                film.write(picture.draw(frame_set, states, looks))
            ids.update(states.rows["id"].tolist())
        rate = results.run.steps / (time.perf_counter() - started)
        results.run.write(settings, recording.frame_counts, recording.skipped)

    if not ids:
        complain("warning", "found nobody; `headwise check` tells whether the calibration fits")
    print(
        f"{len(ids)} track(s) in {results.run.steps} frame sets from {len(rig.cameras)} cameras, "
        f"at {rate:.1f} sets a second"
    )
    print(outputs.announcement())
