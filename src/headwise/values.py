"""Settings from loosely typed values: ROS parameters, launch arguments, `--set` and files."""

from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar

from headwise.errors import InputError
from headwise.settings import Settings

AnySettings = TypeVar("AnySettings", bound=Settings)

_FLAGS = {"true": True, "false": False}
_EXPECTED = {
    bool: "true or false",
    int: "a whole number",
    float: "a number",
    str: "text, in quotes",
    tuple: "a list of names",
}


def typed_settings(kind: type[AnySettings], values: Mapping[str, Any]) -> AnySettings:
    """Settings with each value read as the type of its default."""
    defaults = {name: default for name, (default, _) in kind.declarations().items()}
    for name in values:
        if name not in defaults:
            raise InputError(f"{name} is not an option; choose from {', '.join(defaults)}")
    return kind(**{name: _typed(name, values[name], type(defaults[name])) for name in values})


def _typed(name: str, value: Any, wanted: type) -> Any:
    if isinstance(value, Path):
        value = str(value)
    if type(value) is wanted or (type(value), wanted) in ((int, float), (list, tuple)):
        return wanted(value)
    if isinstance(value, str) and wanted is not tuple:
        with suppress(KeyError, ValueError):
            return _FLAGS[value.lower()] if wanted is bool else wanted(value)
    raise InputError(f"{name} is {value!r}; give {_EXPECTED[wanted]}")
