"""Parameters, declared once with unit, default, range and effect.

Node parameters and the reference tables are derived from these declarations.
"""

from dataclasses import dataclass, field, fields
from typing import Any, TypeVar

from headwise.errors import InputError

Value = TypeVar("Value")


@dataclass(frozen=True)
class Declaration:
    """What a parameter means and which values it takes."""

    effect: str
    unit: str = ""
    limits: tuple[float, float] | None = None
    choices: tuple[str, ...] = ()

    def check(self, name: str, value: Any) -> None:
        if self.limits and not self.limits[0] <= value <= self.limits[1]:
            allowed = f"{self.limits[0]} to {self.limits[1]} {self.unit}".strip()
            raise InputError(f"{name} is {value}; choose a value from {allowed}")
        if self.choices and value not in self.choices:
            raise InputError(f"{name} is {value!r}; choose one of {', '.join(self.choices)}")


def parameter(
    default: Value,
    effect: str,
    *,
    unit: str = "",
    limits: tuple[float, float] | None = None,
    choices: tuple[str, ...] = (),
) -> Value:
    """Declare a field of a `Settings` dataclass."""
    declaration = Declaration(effect, unit, limits, choices)
    return field(default=default, metadata={"declaration": declaration})


@dataclass(frozen=True)
class Settings:
    """Base of every stage's settings; it refuses values outside their declared range."""

    def __post_init__(self) -> None:
        for name, (_, declaration) in self.declarations().items():
            declaration.check(name, getattr(self, name))

    @classmethod
    def declarations(cls) -> dict[str, tuple[Any, Declaration]]:
        """Each parameter's default and declaration, by name."""
        return {f.name: (f.default, f.metadata["declaration"]) for f in fields(cls)}
