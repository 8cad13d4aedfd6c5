"""What to say when a library is missing. It imports none itself."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def explaining_imports(program: str) -> Iterator[None]:
    """Exit with the interpreter's name, since colcon often picks another than was meant."""
    try:
        yield
    except ImportError as error:
        if (error.name or "").partition(".")[0] == "headwise":
            raise
        what = error.name if isinstance(error, ModuleNotFoundError) else f"a library ({error})"
        sys.exit(
            f"{program}: error: {sys.executable} cannot import {what}; install headwise's "
            "dependencies for that interpreter, or activate the environment that has them and "
            "build with `python -m colcon build`"
        )
