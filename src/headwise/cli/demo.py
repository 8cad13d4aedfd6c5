"""`headwise demo`: simulated cameras through the real nodes."""

import tempfile
from enum import Enum
from pathlib import Path
from typing import Annotated

import typer

from headwise.cli import options
from headwise.cli.console import progress_bars, reported

VIDEO = "room.mp4"
_PEOPLE = 6


class Scene(str, Enum):
    room = "room"
    swarm = "swarm"


def demo(
    out: options.OutFolder,
    scene: Annotated[Scene, typer.Argument(help="What to simulate.")] = Scene.room,
    seed: options.Seed = 0,
    seconds: Annotated[float, typer.Option(metavar="S", help="How long the scene lasts.")] = 10.0,
    overwrite: options.Overwrite = False,
) -> None:
    """Send a simulated scene through the ROS nodes, into a video and a table."""
    from headwise.nodes.runner import require_ros

    require_ros()
    from headwise.cli.swarm_demo import swarm_demo

    {Scene.room: _room, Scene.swarm: swarm_demo}[scene](out, seed, seconds, overwrite)


def _room(out: Path, seed: int, seconds: float, overwrite: bool) -> None:
    from headwise.drawing.room_picture import RoomPicture
    from headwise.evaluation.room_scores import score_room
    from headwise.formats.bag_writer import write_bag
    from headwise.formats.calibration import write_rig
    from headwise.formats.prefetch import prefetched
    from headwise.formats.results import result_folder
    from headwise.formats.room_footage import open_room
    from headwise.formats.room_results import HEADS_FILE
    from headwise.formats.tables import HEAD_COLUMNS, write_tables
    from headwise.formats.video_writer import write_video
    from headwise.nodes.room_replay import replay_room
    from headwise.room.attention import Attention
    from headwise.simulation.party import Party
    from headwise.training.pan import cached_model

    with (
        result_folder(out, [VIDEO, HEADS_FILE], overwrite) as drafts,
        tempfile.TemporaryDirectory(prefix="headwise-demo-") as scratch,
        progress_bars() as report,
    ):
        bag, calibration = Path(scratch, "bag"), Path(scratch, "calibration.yaml")
        party, truth = Party(seed, _PEOPLE, seconds), []
        write_rig(calibration, party.rig)
        with write_bag(bag, party.rig, party.jpeg_quality) as writer, prefetched(party) as moments:
            for frame_set, states in reported(moments, len(party), "Rendering a party", report):
                writer.write(frame_set)
                truth.append(states)
        recording, rig = open_room(bag, calibration)
        cached_model(rig, report)
        replay = replay_room(bag, calibration, [states.stamp_ns for states in truth], report)

        picture, attention = RoomPicture(rig), Attention(rig)
        with (
            write_tables(drafts / HEADS_FILE, HEAD_COLUMNS) as heads,
            write_video(drafts / VIDEO, party.rate_hz) as film,
            prefetched(recording) as frame_sets,
        ):
            pairs = zip(frame_sets, replay.states, strict=True)
            for frame_set, states in reported(pairs, len(party), "Drawing the video", report):
                heads.write(states)
                film.write(picture.draw(frame_set, states, attention.step(states)))

    scores, camera = score_room(replay.states, truth), rig.cameras[0]
    print(
        f"Simulated footage: {_PEOPLE} people, {len(rig.cameras)} cameras at {camera.width} × "
        f"{camera.height}, {len(party)} frame sets. Real rooms are harder."
    )
    print(
        f"  Tracking   MOTA {scores.mota:.3f}, IDF1 {scores.idf1:.3f}, "
        f"median head error {100 * scores.median_head_error_m:.1f} cm"
    )
    print(
        f"  Pan        8-class accuracy {scores.class_accuracy:.3f}, "
        f"mean error {scores.mean_pan_error_deg:.1f}°"
    )
    shares = ", ".join(f"{node} {step_ms:.1f}" for node, step_ms in replay.step_ms.items())
    print(f"  Timing     {sum(replay.step_ms.values()):.1f} ms a frame set ({shares})")
    print("Wrote", ", ".join(str(out / name) for name in (VIDEO, HEADS_FILE)))
