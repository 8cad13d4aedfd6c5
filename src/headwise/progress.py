"""How long jobs tell their caller where they are."""

from collections.abc import Callable

Progress = Callable[[str, float], None]
"""Takes what is being done, and the share of it that is finished."""


def silent(what: str, done: float) -> None:
    """The `Progress` of a caller who is not watching."""
