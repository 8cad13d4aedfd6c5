"""The `headwise` executable."""

from headwise.dependencies import explaining_imports


def main() -> None:
    with explaining_imports("headwise"):
        from headwise.cli.main import main as run_command

        run_command()


if __name__ == "__main__":
    main()
