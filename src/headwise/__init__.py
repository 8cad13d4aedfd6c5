"""Where people's heads are and which way they face, in real time on a CPU."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from headwise.errors import InputError

if TYPE_CHECKING:
    from headwise.api.faces import Faces
    from headwise.api.room import Room
    from headwise.report import evaluate

__all__ = ["Faces", "InputError", "Room", "evaluate"]

# Imported on first use, so that `headwise --help` and the nodes do not pay for them.
_HOMES = {"Faces": "api.faces", "Room": "api.room", "evaluate": "report"}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
