"""What tells one simulated person from another."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.random import Generator

from headwise.arrays import Floats
from headwise.simulation.patterns import any_colour

_SKIN_TONES = np.array(
    [(190, 205, 240), (150, 175, 222), (120, 155, 205), (84, 116, 168), (56, 78, 118), (36, 46, 68)]
)
_HAIR_COLOURS = {
    (20, 20, 24): 0.34,
    (30, 38, 52): 0.27,
    (48, 68, 98): 0.15,
    (104, 150, 186): 0.09,
    (40, 72, 140): 0.04,
    (125, 128, 132): 0.07,
    (205, 208, 212): 0.04,
}
HAIR_STYLES = {"bald": 0.1, "cropped": 0.16, "short": 0.3, "curly": 0.1, "tied": 0.12, "long": 0.22}
HATS = {"none": 0.72, "cap": 0.08, "beanie": 0.11, "brimmed": 0.04, "scarf": 0.05}


@dataclass(frozen=True, eq=False)
class Looks:
    """The traits that results are broken down by; finer ones are drawn as the mesh is built."""

    height_m: float
    build: float  # girth, 1 for average
    skin_tone: float  # 0 is the lightest, 1 the darkest
    skin: Floats
    hair_style: str
    hair: Floats
    hat: str
    beard: float  # 0 is shaven, 1 is full
    glasses: bool
    mask: bool


def random_looks(rng: Generator, **fixed: Any) -> Looks:
    """Draw a person; `fixed` overrides traits by name and leaves the others' draws alone."""
    skin_tone = fixed.get("skin_tone", rng.random() ** 1.25)
    steps = np.linspace(0, 1, len(_SKIN_TONES))
    skin = np.array([np.interp(skin_tone, steps, channel) for channel in _SKIN_TONES.T])
    hair = _pick(rng, _HAIR_COLOURS) * rng.uniform(0.8, 1.25) * rng.normal(1, 0.04, 3)
    hair_style = str(_pick(rng, HAIR_STYLES))
    beard_chance = 0.08 if hair_style in ("long", "tied") else 0.42
    traits: dict[str, Any] = {
        "height_m": float(np.clip(rng.normal(1.71, 0.1), 1.48, 2.0)),
        "build": float(np.clip(rng.normal(1.03, 0.12), 0.82, 1.4)),
        "skin_tone": skin_tone,
        "skin": skin * rng.normal(1, 0.03, 3),
        "hair_style": hair_style,
        "hair": any_colour(rng) if rng.random() < 0.02 else hair,
        "hat": str(_pick(rng, HATS)),
        "beard": rng.uniform(0.15, 1) * (rng.random() < beard_chance),
        "glasses": rng.random() < 0.27,
        "mask": rng.random() < 0.07,
    }
    return Looks(**{**traits, **fixed})


def _pick(rng: Generator, shares: dict[Any, float]) -> np.ndarray:
    return np.asarray(rng.choice(list(shares), p=list(shares.values())))
