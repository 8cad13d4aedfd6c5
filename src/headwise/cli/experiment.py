"""`headwise experiment`: the two papers' experiments, as tables and figures."""

from collections.abc import Callable, Iterable, Mapping
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from headwise.cli import options
from headwise.cli.console import progress_bars
from headwise.errors import InputError
from headwise.progress import Progress

if TYPE_CHECKING:
    from headwise.experiments.sheets import Sheet

app = typer.Typer(help="Repeat a paper's experiments.", no_args_is_help=True)

Quick = Annotated[
    bool, typer.Option("--quick", help="A run of seconds, too small for its figures to be trusted.")
]
_LIBRARIES = {"sklearn": "scikit-learn", "matplotlib": "matplotlib"}


@app.command()
def room(
    out: options.OutFolder,
    seed: options.Seed = 0,
    quick: Quick = False,
    overwrite: options.Overwrite = False,
) -> None:
    """Compare FEGA-MTL with its rivals, on simulated heads."""
    _require_extra()
    from headwise.experiments.room import protocol
    from headwise.experiments.room.figures import FIGURES

    size = protocol.QUICK if quick else protocol.FULL

    def measure(report: Progress) -> "dict[str, Sheet]":
        return protocol.measure(protocol.simulate_split(size, seed, report), size, seed, report)

    _run(measure, protocol.SHEETS, FIGURES, out, overwrite)


@app.command()
def face(
    pointing04: Annotated[Path, typer.Option(metavar="DIR", help="The Pointing'04 pictures.")],
    out: options.OutFolder,
    seed: options.Seed = 0,
    quick: Quick = False,
    overwrite: options.Overwrite = False,
) -> None:
    """Compare LWPR with SVR and online ridge regression, on real faces."""
    _require_extra()
    from headwise.experiments.face import protocol
    from headwise.experiments.face.faces import score_faces
    from headwise.experiments.face.figures import FIGURES

    size = protocol.QUICK if quick else protocol.FULL

    def measure(report: Progress) -> "dict[str, Sheet]":
        faces = score_faces(pointing04, size.shot_share, seed, report)
        return protocol.measure(faces, size, seed, report)

    _run(measure, protocol.SHEETS, FIGURES, out, overwrite)


def _require_extra() -> None:
    if missing := [name for module, name in _LIBRARIES.items() if not find_spec(module)]:
        raise InputError(
            f"the experiments need {' and '.join(missing)}; "
            "run pip install '.[experiments]' in headwise's folder"
        )


def _run(
    measure: "Callable[[Progress], dict[str, Sheet]]",
    sheet_names: Iterable[str],
    figures: "Mapping[str, Callable[[Path, Mapping[str, Sheet]], None]]",
    out: Path,
    overwrite: bool,
) -> None:
    from headwise.experiments.sheets import write_sheets
    from headwise.formats.results import result_folder

    names = [*(f"{name}.csv" for name in sheet_names), *(f"{name}.png" for name in figures)]
    with result_folder(out, names, overwrite) as drafts, progress_bars() as report:
        sheets = measure(report)
        write_sheets(drafts, sheets)
        for name, draw in figures.items():
            draw(drafts / f"{name}.png", sheets)
    print(f"Wrote {', '.join(names)} in {out}")
