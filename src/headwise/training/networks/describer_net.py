"""The describer's layers and loss."""

import itertools

import numpy as np
import torch
from torch import nn
from torch.nn import functional

from headwise.progress import Progress
from headwise.training.networks.composer import IS_REAL, Composer
from headwise.training.networks.fitting import convolution, echoed, fit, forward
from headwise.vision.describer import (
    CROWN,
    DESCRIPTOR,
    DESCRIPTOR_SIZE,
    FACING,
    LOG_SIZE,
    LOG_SPREAD,
    OFFSET,
    PRESENCE,
    standardised,
)

_BATCH = 256
_MINING_STEPS, _MINING_BATCHES, _KEPT_PER_BATCH, _MOST_DECOYS = 1000, 120, 10, 20_000


class DescriberNet(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.body = nn.Sequential(
            convolution(3, 16, 2),
            convolution(16, 32, 2),
            convolution(32, 32),
            convolution(32, 64, 2),
            convolution(64, 64),
            convolution(64, 96, 2),
            nn.Flatten(),
            nn.Linear(96 * 3 * 3, 192),
            nn.ReLU(True),
        )
        self.descriptor = nn.Sequential(nn.Linear(192, DESCRIPTOR_SIZE), nn.Tanh())
        # Pose is read from the descriptor alone, which therefore has to hold all of it.
        self.placement = nn.Linear(192, FACING.start)
        self.pose = nn.Linear(DESCRIPTOR_SIZE, DESCRIPTOR.start - FACING.start)

    def forward(self, crops: torch.Tensor) -> torch.Tensor:
        return self.read(self.body(crops))

    def read(self, hidden: torch.Tensor) -> torch.Tensor:
        descriptor = self.descriptor(0.25 * hidden)
        return torch.cat([self.placement(hidden), self.pose(descriptor), descriptor], dim=1)


def train_describer(
    network: DescriberNet, composer: Composer, steps: int, progress: Progress, pace: float = 1.0
) -> None:
    batches = echoed(composer.crop, _mirrored, _BATCH)

    done = itertools.count(1)

    def next_loss() -> torch.Tensor:
        if next(done) % _MINING_STEPS == 0:
            _mine_decoys(network, composer)
        crops, targets = next(batches)
        return _loss(forward(network, standardised(crops)), torch.tensor(targets))

    fit(network, next_loss, steps, progress, pace)


def _mine_decoys(network: DescriberNet, composer: Composer) -> None:
    """Keep the decoys that look most like heads to the network as it is now."""
    network.eval()
    with torch.no_grad():
        for _ in range(_MINING_BATCHES):
            decoys = [composer.decoy() for _ in range(_BATCH)]
            odds = forward(network, standardised(np.stack(decoys)))[:, PRESENCE]
            composer.hard_decoys.extend(decoys[i] for i in odds.topk(_KEPT_PER_BATCH).indices)
    del composer.hard_decoys[:-_MOST_DECOYS]
    network.train()


def _mirrored(target: list[float]) -> list[float]:
    rightward = (OFFSET.start, FACING.start, CROWN.start)
    return [-value if column in rightward else value for column, value in enumerate(target)]


def _loss(outputs: torch.Tensor, targets: torch.Tensor) -> torch.Tensor:
    presence = functional.binary_cross_entropy_with_logits(
        outputs[:, PRESENCE], targets[:, PRESENCE]
    )
    is_head = targets[:, PRESENCE] > 0
    outputs, targets = outputs[is_head], targets[is_head]
    offset = _distance(outputs[:, OFFSET], targets[:, OFFSET])
    size = (outputs[:, LOG_SIZE] - targets[:, LOG_SIZE]).abs()
    simulated = 1 - targets[:, IS_REAL]
    crown = _distance(outputs[:, CROWN], targets[:, CROWN].nan_to_num())
    crown = crown * targets[:, CROWN.start].isfinite()
    known = targets[:, FACING.start].isfinite()
    facing, wanted = outputs[:, FACING], targets[:, FACING].nan_to_num()
    miss = _distance(functional.normalize(facing.detach()), wanted)
    log_spread = outputs[:, LOG_SPREAD].clamp(-4, 1)
    spread = (miss * torch.exp(-log_spread) + log_spread) * simulated
    # Clear heads count for more: in the room, they are the views that decide.
    clarity = torch.exp(-0.5 * log_spread.detach()).clamp(0.8, 3.5)
    pose = (clarity * _distance(facing, wanted) + 0.15 * spread) * known
    return 3 * presence + (pose + 0.7 * offset + 0.3 * size + 0.5 * crown).mean()


def _distance(first: torch.Tensor, second: torch.Tensor) -> torch.Tensor:
    return ((first - second).square().sum(dim=1) + 1e-4).sqrt()
