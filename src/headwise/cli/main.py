"""The entry point. Commands import the heavy libraries when they run, to keep `--help` quick."""

import os
import signal
import sys
from collections.abc import Sequence
from types import FrameType

import typer

from headwise.cli import check, demo, evaluate, experiment, face, room, simulate, swarm, train, up
from headwise.cli.console import complain, tidy_warnings
from headwise.errors import InputError

app = typer.Typer(
    help="Where people's heads are and which way they face, from ordinary cameras.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
app.command()(demo.demo)
app.command()(check.check)
app.command()(room.room)
app.command()(face.face)
app.command()(swarm.swarm)
app.command()(evaluate.evaluate)
app.add_typer(experiment.app, name="experiment")
app.add_typer(simulate.app, name="simulate")
app.add_typer(train.app, name="train")
app.add_typer(up.app, name="up")


def main(arguments: Sequence[str] | None = None) -> None:
    """Run the command line, and exit with its status."""
    os.environ.setdefault("OMP_NUM_THREADS", "1")  # the matrices are small, and BLAS's pool spins
    previous_handler = signal.signal(signal.SIGTERM, _unwind)
    try:
        with tidy_warnings():
            app(args=arguments, prog_name="headwise")
    except InputError as error:
        complain("error", error)
        sys.exit(1)
    except OSError as error:
        complain("error", f"{error.filename}: {error.strerror}" if error.filename else error)
        sys.exit(1)
    finally:
        signal.signal(signal.SIGTERM, previous_handler)


def _unwind(number: int, _: FrameType | None) -> None:
    """Leave by an exception, as Ctrl-C does, so that unfinished files are removed."""
    sys.exit(128 + number)


if __name__ == "__main__":
    main()
