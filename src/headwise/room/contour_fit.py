"""Fitting a sphere's outline to the contours of every view."""

import math
from collections.abc import Sequence

import cv2
import numpy as np

from headwise.arrays import Floats
from headwise.compiled import compiled
from headwise.geometry.rig import UP
from headwise.geometry.sightlines import view_axes
from headwise.vision.crops import upright_crops
from headwise.vision.sightings import View

SPHERE_RADIUS_M = 0.1
_STEP_M = 0.01
_REACH = np.array([15, 15, 10])  # steps each way: a grid of 30 × 30 × 20 cm
_COARSE_STEPS, _FINALISTS = 3, 6
_WINDOW_PX = 72  # of one step each
_OUTLINE_ANGLES = np.radians(np.linspace(-50, 230, 24))  # the neck hides the rest
_OUTLINE = np.column_stack([np.cos(_OUTLINE_ANGLES), np.sin(_OUTLINE_ANGLES)])
_STRONG_EDGE = 60.0


def _lattice(reach: np.ndarray, step: int) -> np.ndarray:
    axes = [np.arange(-(r // step), r // step + 1) * step for r in reach]
    return np.stack(np.meshgrid(*axes, indexing="ij"), axis=-1).reshape(-1, 3)


_COARSE = _lattice(_REACH, _COARSE_STEPS)
_FINE = _lattice(np.full(3, _COARSE_STEPS - 1), 1)


def fit_sphere(views: Sequence[View], guess: Floats, exhaustive: bool = False) -> Floats:
    """The centre, on a 1 cm grid around `guess`, whose outline best follows the contours."""
    origins = np.array([view.camera.position for view in views])
    axes = view_axes(origins, guess, UP)
    ranges = np.linalg.norm(origins - guess, axis=1) / _STEP_M
    edges = np.stack([_edges(view, guess, frame) for view, frame in zip(views, axes, strict=True)])
    if exhaustive:
        offsets = _lattice(_REACH, 1)
    else:
        finalists = _COARSE[np.argsort(_outline_scores(edges, axes, ranges, _COARSE))[-_FINALISTS:]]
        offsets = np.clip((finalists[:, None] + _FINE).reshape(-1, 3), -_REACH, _REACH)
    return guess + _STEP_M * offsets[np.argmax(_outline_scores(edges, axes, ranges, offsets))]


def _edges(view: View, guess: Floats, axes: Floats) -> Floats:
    """Rightward and upward gradients of the strongest channel, levelled off at 1."""
    crop = upright_crops(
        view.image, view.camera, guess[None], axes[None], _WINDOW_PX * _STEP_M, _WINDOW_PX
    )
    smooth = cv2.GaussianBlur(crop[0], (0, 0), 1.2)
    gradients = np.stack(
        [cv2.Sobel(smooth, cv2.CV_32F, 1, 0), -cv2.Sobel(smooth, cv2.CV_32F, 0, 1)], -1
    )
    strength = np.linalg.norm(gradients, axis=-1, keepdims=True)
    strongest = strength.argmax(axis=2)[:, :, None]
    return np.take_along_axis(gradients / (strength + _STRONG_EDGE), strongest, axis=2)[:, :, 0]


@compiled
def _outline_scores(edges: Floats, axes: Floats, ranges: Floats, offsets: np.ndarray) -> Floats:
    """Offsets and ranges are in steps, which are the edge maps' pixels too."""
    scores = np.zeros(len(offsets))
    middle = (_WINDOW_PX - 1) / 2
    for v in range(len(edges)):
        for n in range(len(offsets)):
            x, y, z = offsets[n, 0], offsets[n, 1], offsets[n, 2]
            right = axes[v, 0, 0] * x + axes[v, 0, 1] * y + axes[v, 0, 2] * z
            up = axes[v, 1, 0] * x + axes[v, 1, 1] * y + axes[v, 1, 2] * z
            nearer = axes[v, 2, 0] * x + axes[v, 2, 1] * y + axes[v, 2, 2] * z
            zoom, radius = ranges[v] / (ranges[v] - nearer), SPHERE_RADIUS_M / _STEP_M
            for k in range(len(_OUTLINE)):
                cos, sin = _OUTLINE[k, 0], _OUTLINE[k, 1]
                column = math.floor(middle + zoom * (right + radius * cos) + 0.5)
                row = math.floor(middle - zoom * (up + radius * sin) + 0.5)
                if 0 <= column < _WINDOW_PX and 0 <= row < _WINDOW_PX:
                    scores[n] += abs(
                        edges[v, row, column, 0] * cos + edges[v, row, column, 1] * sin
                    )
    return scores
