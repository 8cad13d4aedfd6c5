"""The layers, optimiser and export that both networks share."""

import warnings
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import TypeVar

import cv2
import numpy as np
import torch
from torch import nn

from headwise.arrays import Floats, Image
from headwise.atomic import atomic_path
from headwise.progress import Progress

Labels = TypeVar("Labels")

_ECHO_DELAY = 40  # batches
_LEARNING_RATE = 4e-3
_WARM_UP, _COOL_DOWN = 0.02, 0.7  # shares of the steps


def convolution(inputs: int, outputs: int, stride: int = 1) -> nn.Sequential:
    return nn.Sequential(
        nn.Conv2d(inputs, outputs, 3, stride, 1, bias=False), nn.BatchNorm2d(outputs), nn.ReLU(True)
    )


def echoed(
    compose: Callable[[], tuple[Image, Labels]], mirror: Callable[[Labels], Labels], batch: int
) -> Iterator[tuple[Image, Sequence[Labels]]]:
    """Batches of pictures and labels. Composing is costly, so each comes again later, mirrored."""
    while True:
        seen = []
        for _ in range(_ECHO_DELAY):
            pictures, labels = zip(*(compose() for _ in range(batch)), strict=True)
            seen.append((np.stack(pictures), labels))
            yield seen[-1]
        for stack, labels in seen:
            flipped = cv2.flip(stack.reshape(-1, *stack.shape[2:]), 1).reshape(stack.shape)
            yield flipped, [mirror(label) for label in labels]


def forward(network: nn.Module, batch: Floats) -> torch.Tensor:
    """Run on a numpy batch in bfloat16, which halves the time on recent processors."""
    inputs = torch.from_numpy(batch).contiguous(memory_format=torch.channels_last)
    with torch.autocast("cpu", torch.bfloat16):
        return network(inputs).float()


def fit(
    network: nn.Module,
    next_loss: Callable[[], torch.Tensor],
    steps: int,
    progress: Progress,
    pace: float = 1.0,
) -> None:
    """Muon on the wide hidden layers, where it needs fewer steps, and AdamW on the rest.

    `pace` scales the learning rate.
    """
    network.train().to(memory_format=torch.channels_last)
    wide = [p for p in network.parameters() if p.ndim > 1 and min(len(p), p[0].numel()) >= 32]
    rest = [p for p in network.parameters() if all(p is not other for other in wide)]
    matrices = [nn.Parameter(_as_matrix(p.data)) for p in wide]
    optimisers = [
        torch.optim.Muon(matrices, ns_steps=4, weight_decay=0.04, adjust_lr_fn="match_rms_adamw"),
        torch.optim.AdamW(rest, weight_decay=0.005, betas=(0.9, 0.98), fused=True),
    ]
    for step in range(steps):
        done = (step + 0.5) / steps
        network.zero_grad()
        loss = next_loss()
        loss.backward()
        for matrix, weight in zip(matrices, wide, strict=True):
            matrix.grad = _as_matrix(weight.grad)
        for optimiser in optimisers:
            rate = pace * _LEARNING_RATE * min(done / _WARM_UP, 1, (1 - done) / _COOL_DOWN)
            optimiser.param_groups[0]["lr"] = rate
            optimiser.step()
        progress(f"Training {type(network).__name__} for {steps} steps", done)
    network.eval()


def _as_matrix(weight: torch.Tensor) -> torch.Tensor:
    """A view with one row per output, which shares the weight's memory."""
    return weight.movedim(1, -1).view(len(weight), -1)


def export(network: nn.Module, path: Path, shape: tuple[int, ...], free: list[int]) -> None:
    """Write ONNX that OpenCV 4.5 reads; the input's `free` axes may have any size."""
    axes = {"pictures": {axis: f"size{axis}" for axis in free}}
    with atomic_path(path) as draft, warnings.catch_warnings():
        warnings.simplefilter("ignore", DeprecationWarning)  # the newer exporter needs opset 18
        torch.onnx.export(
            network,
            torch.zeros(shape),
            draft,
            dynamo=False,
            opset_version=11,
            input_names=["pictures"],
            dynamic_axes=axes,
        )
