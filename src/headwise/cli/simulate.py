"""`headwise simulate`: footage with exact truth."""

from pathlib import Path
from typing import Annotated

import typer

from headwise.cli import options
from headwise.cli.console import progress_bars, reported

CALIBRATION, TRUTH = "calibration.yaml", "truth.csv"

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
    """Simulate a party, into bag, calibration.yaml and truth.csv."""
    from headwise.formats.bag_writer import write_bag
    from headwise.formats.calibration import read_rig, write_rig
    from headwise.formats.prefetch import prefetched
    from headwise.formats.results import BAG, result_folder
    from headwise.formats.tables import HEAD_COLUMNS, write_tables
    from headwise.simulation.party import Party

    names = [BAG, CALIBRATION, TRUTH]
    with result_folder(out, names, overwrite) as drafts:
        party = Party(seed, people, seconds, hard, read_rig(calibration) if calibration else None)
        write_rig(drafts / CALIBRATION, party.rig)
        with (
            progress_bars() as report,
            write_bag(drafts / BAG, party.rig, party.jpeg_quality) as bag,
            write_tables(drafts / TRUTH, HEAD_COLUMNS) as truth,
            prefetched(party) as moments,
        ):
            for frame_set, states in reported(moments, len(party), "Rendering", report):
                bag.write(frame_set)
                truth.write(states)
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
    """Simulate drones around an operator, into bag, calibration.yaml and truth.csv."""
    from headwise.formats.calibration import write_lenses
    from headwise.formats.results import BAG, result_folder
    from headwise.formats.swarm_table import write_swarm
    from headwise.simulation.swarm import Swarm
    from headwise.simulation.swarm_footage import write_swarm_bag
    from headwise.simulation.swarm_truth import true_state

    names = [BAG, CALIBRATION, TRUTH]
    with result_folder(out, names, overwrite) as drafts:
        scene = Swarm(seed, people, seconds, hard, drones)
        write_lenses(drafts / CALIBRATION, scene.lenses)
        with progress_bars() as report:
            write_swarm_bag(drafts / BAG, scene, report)
        with write_swarm(drafts / TRUTH) as truth:
            for shots in scene:
                truth.write(true_state(scene, shots))
    print(f"{people} people in {len(scene)} frames from each of {drones} drone(s)")
    print("Wrote", ", ".join(str(out / name) for name in names))
