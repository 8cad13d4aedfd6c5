"""A stored ridge regression with a Gaussian kernel. Far from its samples, it predicts zero."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from headwise.arrays import Floats


@dataclass(frozen=True, eq=False)
class KernelRidge:
    """The kernel is exp(−distance²) between `samples` and inputs that are multiplied by `scale`."""

    samples: Floats
    scale: float
    coefficients: Floats

    def predict(self, inputs: Floats) -> Floats:
        return self._kernel(inputs) @ self.coefficients

    @cached_property
    def _squares(self) -> Floats:
        return np.square(self.samples).sum(axis=1)

    def _kernel(self, inputs: Floats) -> Floats:
        scaled = (inputs * self.scale).astype(np.float32)
        squares = np.square(scaled).sum(axis=1, keepdims=True)
        return np.exp(2 * scaled @ self.samples.T - self._squares - squares)
