"""The paper's 20 × 20 head crop, as cells of gradients (HOG) and of colours."""

import math

import numpy as np

from headwise.arrays import Floats, Image
from headwise.compiled import compiled

CROP_PX, CROP_M = 20, 0.26
_CELL_PX, _BINS = 4, 9
_CELLS = CROP_PX // _CELL_PX
HOG_SIZE, COLOUR_SIZE = _CELLS**2 * _BINS, _CELLS**2 * 3
_FAINT_GRADIENT = 60.0  # summed over a cell; keeps flat cells from turning noise into edges
# From blue, green and red to luma and the red and blue differences (ITU-R BT.601).
_TO_YCRCB = np.array([(0.114, 0.587, 0.299), (-0.081, -0.419, 0.5), (0.5, -0.331, -0.169)])
_FAINT_COLOUR = np.array([8.0, 2.0, 2.0])


@compiled
def hog(crops: Image, signed: bool = False) -> Floats:
    """Per crop, 5 × 5 cells of 9 orientation bins, each cell normalised alone.

    Bin 0 is centred on a rightward gradient, and bins turn towards the image's bottom.
    """
    cells = np.zeros((len(crops), _CELLS, _CELLS, _BINS), np.float32)
    bins_per_radian = _BINS / (2 * math.pi if signed else math.pi)
    grey = np.empty((CROP_PX, CROP_PX))
    for n in range(len(crops)):
        for y in range(CROP_PX):
            for x in range(CROP_PX):
                grey[y, x] = 0.0
                for c in range(3):
                    grey[y, x] += _TO_YCRCB[0, c] * crops[n, y, x, c]
        for y in range(CROP_PX):
            for x in range(CROP_PX):
                right = grey[y, min(x + 1, CROP_PX - 1)] - grey[y, max(x - 1, 0)]
                down = grey[min(y + 1, CROP_PX - 1), x] - grey[max(y - 1, 0), x]
                place = math.atan2(down, right) * bins_per_radian + 2 * _BINS
                lower, strength = int(place), math.sqrt(right * right + down * down)
                i, j = y // _CELL_PX, x // _CELL_PX
                cells[n, i, j, lower % _BINS] += strength * (1 + lower - place)
                cells[n, i, j, (lower + 1) % _BINS] += strength * (place - lower)
    flat = cells.reshape(-1, _BINS)
    for cell in range(len(flat)):
        energy = _FAINT_GRADIENT**2
        for k in range(_BINS):
            energy += flat[cell, k] ** 2
        for k in range(_BINS):
            flat[cell, k] /= math.sqrt(energy)
    return flat.reshape(len(crops), HOG_SIZE)


def colour_cells(crops: Image) -> Floats:
    """Per crop, the same cells' mean luma and colour, each channel standardised within the crop."""
    blocks = crops.reshape(len(crops), _CELLS, _CELL_PX, CROP_PX * 3).sum(axis=2, dtype=np.float32)
    means = (
        blocks.reshape(len(crops), _CELLS**2, _CELL_PX, 3).sum(axis=2) @ _TO_YCRCB.T / _CELL_PX**2
    )
    means -= means.mean(axis=1, keepdims=True)
    means /= np.sqrt(np.square(means).mean(axis=1, keepdims=True)) + _FAINT_COLOUR
    return means.reshape(len(crops), COLOUR_SIZE)
