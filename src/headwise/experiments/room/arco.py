"""ARCO's features: an array of overlapping patches, each the covariance of its pixels' values."""

import cv2
import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from headwise.arrays import Floats, Image

_PATCH_PX, _STRIDE_PX = 10, 5
_LEVELS_PER_UNIT = 8.0  # so that colours vary about as much as positions within a patch
_NOISE_VARIANCE = 0.1  # keeps a flat patch's logarithm finite
_BATCH = 500


def covariance_features(crops: Image) -> Floats:
    """Per crop, the `tangent_vectors` of its patches' covariances, joined."""
    batches = (crops[start : start + _BATCH] for start in range(0, len(crops), _BATCH))
    vectors = [tangent_vectors(patch_covariances(pixel_values(batch))) for batch in batches]
    return np.concatenate(vectors, dtype=np.float32).reshape(len(crops), -1)


def pixel_values(crops: Image) -> Floats:
    """Each pixel's column, row, luma, two colour differences, gradient and gradient length."""
    stacked = cv2.cvtColor(crops.reshape(-1, *crops.shape[2:]), cv2.COLOR_BGR2YCrCb)
    luma, red, blue = np.moveaxis(stacked.reshape(crops.shape) / _LEVELS_PER_UNIT, -1, 0)
    down, right = np.gradient(luma, axis=(1, 2))
    _, rows, columns = np.indices(luma.shape)
    return np.stack([columns, rows, luma, red, blue, right, down, np.hypot(right, down)], axis=-1)


def patch_covariances(values: Floats) -> Floats:
    """From N × height × width × K values to N × patches × K × K, the patches row by row."""
    windows = sliding_window_view(values, (_PATCH_PX, _PATCH_PX), axis=(1, 2))
    size = values.shape[-1]
    patches = windows[:, ::_STRIDE_PX, ::_STRIDE_PX].reshape(len(values), -1, size, _PATCH_PX**2)
    patches = patches - patches.mean(axis=-1, keepdims=True)
    return patches @ patches.swapaxes(-1, -2) / _PATCH_PX**2 + _NOISE_VARIANCE * np.eye(size)


def tangent_vectors(covariances: Floats) -> Floats:
    """Matrix logarithms as vectors, whose distances are the matrices' log-Euclidean ones."""
    variances, axes = np.linalg.eigh(covariances)
    logarithms = axes * np.log(variances)[..., None, :] @ axes.swapaxes(-1, -2)
    rows, columns = np.triu_indices(covariances.shape[-1])
    return logarithms[..., rows, columns] * np.where(rows == columns, 1.0, np.sqrt(2))
