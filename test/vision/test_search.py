from collections import Counter

import numpy as np
import pytest

from headwise.vision.detector import LARGEST_PX, SMALLEST_PX
from headwise.vision.search import Sweep, search_tiles


@pytest.mark.parametrize("seed", range(8))
def test_tiles_cover_every_pixel_at_every_head_size(seed):
    rng = np.random.default_rng(seed)
    size = rng.integers(60, 2000, 2)
    tiles = search_tiles(*size, 15, 200, roll=rng.uniform(-np.pi, np.pi))
    for pixel, width in zip(rng.uniform(0, size, (50, 2)), rng.uniform(15, 200, 50), strict=True):

        def answers(tile, pixel=pixel, width=width):
            at = np.linalg.solve(tile.to_image[:, :2], pixel - tile.to_image[:, 2])
            fits = SMALLEST_PX <= width * tile.scale <= LARGEST_PX
            return fits and np.all((tile.core[0] <= at) & (at < tile.core[1]) & (at < tile.size))

        assert any(map(answers, tiles))


def test_a_sweep_does_each_job_once_a_period_and_spreads_them():
    sweep = Sweep([10, 10, 30, 10], period_s=1.0)
    steps = [sweep.due(0.1) for _ in range(100)]
    assert Counter(job for step in steps for job in step) == dict.fromkeys(range(4), 10)
    assert max(map(len, steps)) == 1
