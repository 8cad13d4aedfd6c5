"""`headwise simulate`: footage with exact truth."""

import math
from pathlib import Path
from typing import Annotated

import typer

from headwise.cli import options
from headwise.cli.console import progress_bars, reported
from headwise.errors import InputError

CALIBRATION, TRUTH = "calibration.yaml", "truth.csv"
TRUE_ATTENTION, TRUE_FACES = "truth_attention.csv", "truth_faces.csv"

app = typer.Typer(help="Render a scene into a bag, with its exact truth.", no_args_is_help=True)


@app.command()
def room(
    out: options.OutFolder,
    seed: options.Seed = 0,
    people: Annotated[int, typer.Option(metavar="N", min=0, help="How many people.")] = 6,
    seconds: Annotated[float, typer.Option(metavar="S", help="How long the scene lasts.")] = 10.0,
    hard: Annotated[
        bool,
        typer.Option("--hard", help="Add calibration error, free-running clocks and lost frames."),
    ] = False,
    calibration: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Use this rig, instead of inventing one.")
    ] = None,
    overwrite: options.Overwrite = False,
) -> None:
    """Simulate a party, into bag, calibration.yaml, truth.csv and truth_attention.csv."""
    from headwise.formats.attention_files import ATTENTION_FILE, write_attention
    from headwise.formats.bag_writer import write_bag
    from headwise.formats.calibration import read_rig, write_rig
    from headwise.formats.prefetch import prefetched
    from headwise.formats.results import BAG, result_folder
    from headwise.formats.tables import HEAD_COLUMNS, write_tables
    from headwise.records import Table
    from headwise.room.levelling import level_rig
    from headwise.simulation.party import Party
    from headwise.simulation.party_truth import true_attention

    is_replaced = calibration and calibration.resolve() == (out / CALIBRATION).resolve()
    if is_replaced and not (out / BAG).exists():  # beside a bag, it is an earlier scene's
        raise InputError(f"the scene's rig would replace {calibration}; choose another --out")
    names = [BAG, CALIBRATION, TRUTH, TRUE_ATTENTION]
    with result_folder(out, names, overwrite) as drafts:
        rig = level_rig(read_rig(calibration)) if calibration else None
        party = Party(seed, people, seconds, hard, rig)
        write_rig(drafts / CALIBRATION, party.rig)
        with (
            progress_bars() as report,
            write_bag(drafts / BAG, party.rig.unlevelled(), party.jpeg_quality) as bag,
            write_tables(drafts / TRUTH, HEAD_COLUMNS) as truth,
            prefetched(party) as moments,
        ):
            for frame_set, states in reported(moments, len(party), "Rendering", report):
                bag.write(frame_set)
                truth.write(party.rig.level.table_out(states))
        with write_attention(drafts, party.rig) as write_looks:
            for frame, moment in zip(range(len(party)), party.moments(), strict=False):
                looks = true_attention(moment.looking_at, sorted(party.rig.targets))
                write_looks(Table(party.stamp_ns(frame), looks))
        (drafts / ATTENTION_FILE).rename(drafts / TRUE_ATTENTION)
    print(f"{people} people in {len(party)} frame sets from {len(party.rig.cameras)} cameras")
    print("Wrote", ", ".join(str(out / name) for name in names))


@app.command()
def swarm(
    out: options.OutFolder,
    seed: options.Seed = 0,
    people: Annotated[
        int, typer.Option(metavar="N", min=0, help="The operator, and then bystanders.")
    ] = 1,
    seconds: Annotated[float, typer.Option(metavar="S", help="How long the scene lasts.")] = 10.0,
    hard: Annotated[
        bool,
        typer.Option("--hard", help="Add gusts, lens error, free-running clocks and lost frames."),
    ] = False,
    drones: Annotated[int, typer.Option(metavar="N", help="How many drones.")] = 4,
    overwrite: options.Overwrite = False,
) -> None:
    """Simulate drones around an operator, into bag, calibration.yaml and truth files."""
    from headwise.formats.calibration import write_lenses
    from headwise.formats.faces import FACE_COLUMNS
    from headwise.formats.results import BAG, result_folder
    from headwise.formats.swarm_table import write_swarm
    from headwise.formats.tables import write_tables
    from headwise.records import Table
    from headwise.simulation.swarm import Swarm
    from headwise.simulation.swarm_footage import write_swarm_bag
    from headwise.simulation.swarm_truth import true_face, true_state

    names = [BAG, CALIBRATION, TRUTH, TRUE_FACES]
    with result_folder(out, names, overwrite) as drafts:
        scene = Swarm(seed, people, seconds, hard, drones)
        write_lenses(drafts / CALIBRATION, scene.lenses)
        with progress_bars() as report:
            write_swarm_bag(drafts / BAG, scene, report)
        with (
            write_swarm(drafts / TRUTH) as truth,
            write_tables(drafts / TRUE_FACES, FACE_COLUMNS) as faces,
        ):
            for shots in scene:
                truth.write(true_state(scene, shots))
                for drone, time in shots if people else ():
                    rows = true_face(scene, drone, time)
                    shown = rows[abs(rows["yaw"]) <= math.pi / 2]
                    faces.write(Table(scene.stamp_ns(time), shown), source=drone.name)
    print(f"{people} people in {len(scene)} frames from each of {drones} drone(s)")
    print("Wrote", ", ".join(str(out / name) for name in names))
