"""The whole training of the packaged networks, from a seed."""

import copy
from dataclasses import dataclass, replace
from pathlib import Path
from random import Random

import numpy as np
import torch

from headwise.progress import Progress
from headwise.training.networks.backdrops import load_backdrops
from headwise.training.networks.close_up_net import CloseUpNet, learn_photos
from headwise.training.networks.composer import CLOSE_UP, SCENE_PX, Composer
from headwise.training.networks.describer_net import DescriberNet, train_describer
from headwise.training.networks.detector_net import DetectorNet, train_detector
from headwise.training.networks.fitting import export
from headwise.training.networks.real_heads import real_sprites
from headwise.training.networks.sprites import (
    FIGURE,
    LIMB,
    PORTRAIT,
    Sprites,
    favouring_faces,
    simulated_sprites,
)
from headwise.vision.describer import CROP_PX, Describer

_SPRITES = ((PORTRAIT, 120_000), (FIGURE, 12_000), (LIMB, 12_000))
_SIMULATED_STEPS, _DESCRIBER_STEPS, _POLISHING_STEPS, _DETECTOR_STEPS = 3_000, 30_000, 2_500, 14_000
_SIMULATED_CLOSE_UP_STEPS, _CLOSE_UP_STEPS, _PHOTO_BATCHES = 3_250, 4_000, 80


@dataclass(frozen=True)
class Recipe:
    """`scratch` keeps the rendered sprites, 6 GB at an `effort` of 1, for later runs."""

    pointing04: Path
    clutter: Path
    scratch: Path
    seed: int = 0
    effort: float = 1.0  # scales the numbers of sprites and of steps


def train_networks(recipe: Recipe, out: Path, progress: Progress) -> None:
    """Write `describer.onnx`, `close_up.onnx` and `detector.onnx` into `out`."""

    def scaled(count: int) -> int:
        return max(round(count * recipe.effort), 2)

    torch.manual_seed(recipe.seed)
    describer, detector = DescriberNet(), DetectorNet()
    backdrops = load_backdrops(recipe.clutter, np.random.default_rng(recipe.seed))
    banks: list[Sprites] = []
    for framing, count in _SPRITES:
        progress("Rendering people", len(banks) / len(_SPRITES))
        banks.append(simulated_sprites(recipe.scratch, framing, scaled(count), recipe.seed))
    portraits, figures, limbs = banks
    composer = Composer(Random(recipe.seed), backdrops, portraits, figures, limbs)

    # Simulation comes first, as its describer labels the real heads.
    train_describer(describer, composer, scaled(_SIMULATED_STEPS), progress)
    export(describer, recipe.scratch / "describer.onnx", (1, 3, CROP_PX, CROP_PX), free=[0])
    real = real_sprites(recipe.pointing04, Describer(recipe.scratch), portraits)
    composer = replace(composer, real=real)

    train_describer(describer, composer, scaled(_DESCRIBER_STEPS), progress)
    close_up = copy.deepcopy(describer)
    polishing = replace(composer, real_share=0.5)
    train_describer(describer, polishing, scaled(_POLISHING_STEPS), progress, pace=0.2)
    export(describer, out / "describer.onnx", (1, 3, CROP_PX, CROP_PX), free=[0])

    faces = replace(composer, portraits=favouring_faces(portraits), style=CLOSE_UP, hard_decoys=[])
    simulated = replace(faces, real=None)
    train_describer(close_up, simulated, scaled(_SIMULATED_CLOSE_UP_STEPS), progress, pace=0.6)
    train_describer(close_up, faces, scaled(_CLOSE_UP_STEPS), progress, pace=0.4)
    finished = CloseUpNet(close_up)
    learn_photos(finished, faces, scaled(_PHOTO_BATCHES))
    export(finished, out / "close_up.onnx", (1, 3, CROP_PX, CROP_PX), free=[0])

    composer = replace(composer, rng=Random(recipe.seed + 1))
    train_detector(detector, composer, scaled(_DETECTOR_STEPS), progress)
    export(detector, out / "detector.onnx", (1, 3, SCENE_PX, SCENE_PX), free=[2, 3])
