"""Ridge regression with a Gaussian kernel. Far from its samples, it predicts zero."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from headwise.arrays import Floats


@dataclass(frozen=True, eq=False)
class KernelRidge:
    """`samples` are scaled so that the kernel is exp(−distance²) after multiplying by `scale`."""

    samples: Floats
    scale: float
    coefficients: Floats

    def predict(self, inputs: Floats) -> Floats:
        return _kernel(inputs * self.scale, self.samples, self._squares) @ self.coefficients

    @cached_property
    def _squares(self) -> Floats:
        return np.square(self.samples).sum(axis=1)


class KernelRidgeSolver:
    """One inversion, for any number of targets on the same inputs.

    The kernel falls to e⁻² at the inputs' typical distance. `penalties` are per sample: the
    variance of its target's noise, over that of the function.
    """

    def __init__(self, inputs: Floats, penalties: Floats) -> None:
        self._scale = float(1 / np.sqrt(inputs.var(axis=0).sum() + 1e-12))
        self._samples = (inputs * self._scale).astype(np.float32)
        gram = _kernel(self._samples, self._samples, np.square(self._samples).sum(axis=1))
        self._inverse = np.linalg.inv(gram + np.diag(penalties))

    def fit(self, targets: Floats) -> KernelRidge:
        return KernelRidge(self._samples, self._scale, (self._inverse @ targets).astype(np.float32))

    def left_out_errors(self, targets: Floats) -> Floats:
        """Each target less its prediction from all the other samples."""
        return self._inverse @ targets / self._inverse.diagonal()[:, None]


def _kernel(inputs: Floats, samples: Floats, squares: Floats) -> Floats:
    inputs = inputs.astype(np.float32)
    return np.exp(2 * inputs @ samples.T - squares - np.square(inputs).sum(axis=1, keepdims=True))
