"""Options that several commands share."""

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Any

import typer

from headwise.errors import InputError
from headwise.settings import Settings
from headwise.values import AnySettings, typed_settings

INPUT_HELP = "A bag, or a folder with one video per camera."
CALIBRATION_HELP = "A headwise rig file, or a Pose2Sim, Anipose or Caliscope TOML."

Calibration = Annotated[Path, typer.Option(metavar="FILE", help=CALIBRATION_HELP)]
OutFolder = Annotated[Path, typer.Option(metavar="DIR", help="The folder for the results.")]
Overwrite = Annotated[bool, typer.Option("--overwrite", help="Replace earlier results.")]
Seed = Annotated[int, typer.Option(metavar="N", min=0, help="The same seed gives the same result.")]
Assignments = Annotated[
    list[str] | None,
    typer.Option("--set", metavar="NAME=VALUE", help="Change a parameter. May be repeated."),
]


def settings_from(kind: type[AnySettings], assignments: Sequence[str] | None) -> AnySettings:
    """Settings with `--set`'s changes, each read as the type of its default."""
    return settings_from_all([kind], assignments)[0]


def settings_from_all(
    kinds: Sequence[type[Settings]], assignments: Sequence[str] | None
) -> list[Any]:
    """Likewise for several stages, each of which takes the names that it declares."""
    names = dict.fromkeys(name for kind in kinds for name in kind.declarations())
    changes = {}
    for assignment in assignments or ():
        name, equals, text = (part.strip() for part in assignment.partition("="))
        if not equals or name not in names:
            raise InputError(
                f"cannot set {assignment!r}; write NAME=VALUE with one of {', '.join(names)}"
            )
        changes[name] = text
    return [
        typed_settings(kind, {n: text for n, text in changes.items() if n in kind.declarations()})
        for kind in kinds
    ]
