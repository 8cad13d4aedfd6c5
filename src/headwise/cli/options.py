"""Options that several commands share."""

import math
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from headwise.cli.file_runs import VIDEO
from headwise.errors import UNMET_STATUS, InputError
from headwise.settings import Settings
from headwise.values import AnySettings, typed_settings

if TYPE_CHECKING:
    from headwise.formats.sources import Selection

INPUT_HELP = "A ROS 2 or ROS 1 bag, or a folder with one video per camera."
CALIBRATION_HELP = "A headwise rig file, or a calibration from another tool."

Calibration = Annotated[Path, typer.Option(metavar="FILE", help=CALIBRATION_HELP)]
RoomCalibration = Annotated[
    Path | None,
    typer.Option(
        "--calibration",
        metavar="FILE",
        help=f"{CALIBRATION_HELP} Otherwise a bag's own camera_info and tf.",
    ),
]
Up = Annotated[
    str,
    typer.Option(
        metavar="AXIS",
        help="Which way is up in the calibration: auto, an axis such as -y, or numbers x,y,z.",
    ),
]
WorldFrame = Annotated[
    str,
    typer.Option(metavar="FRAME", help="The tf frame of positions. Otherwise the root of tf."),
]
Start = Annotated[
    float, typer.Option(metavar="SECONDS", help="Start this long after the recording does.")
]
End = Annotated[
    float | None, typer.Option(metavar="SECONDS", help="End this long after the recording starts.")
]
Topics = Annotated[
    list[str] | None,
    typer.Option(
        "--topic", metavar="NAME=TOPIC", help="Read a camera from this topic. May be repeated."
    ),
]
FaceModelFile = Annotated[
    Path | None,
    typer.Option(
        metavar="FILE", help="A model from `headwise train face`. Otherwise the packaged one."
    ),
]
Video = Annotated[bool, typer.Option("--video", help=f"Also write {VIDEO}.")]
ResultBag = Annotated[
    bool, typer.Option("--bag", help="Also write result_bag, for RViz and Foxglove.")
]
Timing = Annotated[
    bool, typer.Option("--timing", help="Also write each step's duration in timing.csv.")
]
OutFolder = Annotated[Path, typer.Option(metavar="DIR", help="The folder for the results.")]
Overwrite = Annotated[bool, typer.Option("--overwrite", help="Replace earlier results.")]
Require = Annotated[
    list[str] | None,
    typer.Option(
        metavar="RULE",
        help=f"Such as 'tracking.mota>=0.9'; exit with {UNMET_STATUS} if not. May be repeated.",
    ),
]
Seed = Annotated[int, typer.Option(metavar="N", min=0, help="The same seed gives the same result.")]
Assignments = Annotated[
    list[str] | None,
    typer.Option("--set", metavar="NAME=VALUE", help="Change a parameter. May be repeated."),
]


def selection(start: float, end: float | None, topics: Sequence[str] | None) -> "Selection":
    """What `--start`, `--end` and `--topic` choose."""
    from headwise.formats.sources import Selection

    chosen: dict[str, str] = {}
    for choice in topics or ():
        name, _, topic = (part.strip() for part in choice.partition("="))
        if not name or not topic or name in chosen or topic in chosen.values():
            raise InputError(f"cannot read --topic {choice!r}; write NAME=TOPIC, each only once")
        chosen[name] = topic
    return Selection(start, math.inf if end is None else end, chosen)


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
