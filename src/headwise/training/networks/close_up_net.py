"""The close-up network: a describer that has specialised in faces, and knows a photograph."""

from dataclasses import replace

import numpy as np
import torch
from torch import nn
from torch.nn import functional

from headwise.training.networks.composer import IS_REAL, Composer
from headwise.training.networks.describer_net import DescriberNet
from headwise.training.networks.fitting import forward
from headwise.vision.describer import IS_PHOTO, standardised

_BATCH, _PROBE_STEPS = 256, 1200
_FLATTENED = 7  # layers of the body, up to its first dense one


class CloseUpNet(nn.Module):
    """The describer's outputs, with the log odds of a real face in place of the descriptor.

    Those are read off the trained layers, which would otherwise learn to treat real faces apart.
    """

    def __init__(self, trained: DescriberNet) -> None:
        super().__init__()
        self.trained, self.convolutions = trained, trained.body[:_FLATTENED]
        self.is_photo = nn.Linear(trained.body[_FLATTENED].in_features, 1)
        self.eval()

    def forward(self, crops: torch.Tensor) -> torch.Tensor:
        features = self.convolutions(crops)
        outputs = self.trained.read(self.trained.body[_FLATTENED:](features))
        return torch.cat([outputs[:, :IS_PHOTO], self.is_photo(features)], dim=1)


def learn_photos(network: CloseUpNet, composer: Composer, batches: int) -> None:
    """Logistic regression on as many real heads as simulated ones."""
    composer = replace(composer, real_share=0.5, style=replace(composer.style, decoy_share=0.0))
    parts, labels = [], []
    with torch.no_grad():
        for _ in range(batches):
            crops, targets = zip(*(composer.crop() for _ in range(_BATCH)), strict=True)
            parts.append(forward(network.convolutions, standardised(np.stack(crops))))
            labels += [float(target[IS_REAL]) for target in targets]
    features, is_real, layer = torch.cat(parts), torch.tensor(labels), network.is_photo
    mean, scale = features.mean(dim=0), features.std(dim=0) + 0.05
    optimiser = torch.optim.AdamW(layer.parameters(), weight_decay=0.1)
    for step in range(_PROBE_STEPS):
        optimiser.param_groups[0]["lr"] = 5e-3 * (1 - step / _PROBE_STEPS)
        optimiser.zero_grad()
        chosen = torch.randint(len(features), (_BATCH,))
        odds = layer((features[chosen] - mean) / scale)[:, 0]
        functional.binary_cross_entropy_with_logits(odds, is_real[chosen]).backward()
        optimiser.step()
    with torch.no_grad():
        layer.weight /= scale
        layer.bias -= layer.weight @ mean
