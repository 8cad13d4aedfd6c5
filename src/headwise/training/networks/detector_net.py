"""The detector's layers and loss."""

import numpy as np
import torch
from torch import nn
from torch.nn import functional

from headwise.arrays import Floats
from headwise.progress import Progress
from headwise.training.networks.composer import SCENE_PX, Composer
from headwise.training.networks.fitting import convolution, echoed, fit, forward
from headwise.vision.detector import STRIDE_PX, TYPICAL_PX, detector_input

_BATCH = 32
_CELLS = SCENE_PX // STRIDE_PX


class DetectorNet(nn.Sequential):
    """Cell (i, j) of the output is centred on pixel (8i, 8j) of the input."""

    def __init__(self) -> None:
        super().__init__(
            convolution(3, 8, 2),
            convolution(8, 16, 2),
            convolution(16, 32, 2),
            convolution(32, 32),
            convolution(32, 32),
            convolution(32, 32),
            nn.Conv2d(32, 4, 1),
        )
        nn.init.constant_(self[-1].bias[:1], -4.0)  # heads are rare


def train_detector(
    network: DetectorNet, composer: Composer, steps: int, progress: Progress
) -> None:
    batches = echoed(composer.scene, _mirrored, _BATCH)

    def next_loss() -> torch.Tensor:
        pictures, heads = next(batches)
        outputs = forward(network, detector_input(pictures))
        return _loss(outputs, torch.from_numpy(np.stack([_target(h) for h in heads])))

    fit(network, next_loss, steps, progress)


def _mirrored(heads: Floats) -> Floats:
    return heads * (-1, 1, 1) + (SCENE_PX - 1, 0, 0)


def _target(heads: Floats) -> Floats:
    """Per cell: nearness to a head (1 at its own cell), the offset to it, and its log width."""
    target = np.zeros((4, _CELLS, _CELLS), np.float32)
    rows, columns = np.indices((_CELLS, _CELLS))
    for column, row, width in heads:
        right, down = column / STRIDE_PX - columns, row / STRIDE_PX - rows
        nearness = 0.95 * np.exp(-(right**2 + down**2) / 1.3)
        nearness[(np.abs(right) <= 0.5) & (np.abs(down) <= 0.5)] = 1
        nearer = nearness > target[0]
        target[:3, nearer] = nearness[nearer], right[nearer], down[nearer]
        target[3, nearer] = np.log(width / TYPICAL_PX)
    return target


def _loss(outputs: torch.Tensor, targets: torch.Tensor) -> torch.Tensor:
    """Focal loss that forgives cells beside a head, and absolute error for its box."""
    heat, nearness = outputs[:, 0], targets[:, 0]
    chance, is_head = heat.sigmoid(), nearness == 1
    missed = -functional.logsigmoid(heat) * (1 - chance) ** 2 * is_head
    invented = -functional.logsigmoid(-heat) * chance**2 * (1 - nearness) ** 3
    box = (outputs[:, 1:] - targets[:, 1:]).abs().sum(dim=1) * (nearness > 0.45)
    return (missed.sum() + invented.sum() + 0.3 * box.sum()) / is_head.sum().clamp(min=1)
