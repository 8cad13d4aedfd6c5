"""The `headwise` executable."""

from headwise.dependencies import explaining_imports

_INTERRUPTED_STATUS = 130


def main() -> None:
    try:
        with explaining_imports("headwise"):
            from headwise.cli.main import main as run_command

            run_command()
    except KeyboardInterrupt:  # while starting; later, typer does the same
        raise SystemExit(_INTERRUPTED_STATUS) from None


if __name__ == "__main__":
    main()
