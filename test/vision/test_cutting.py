import cv2
import numpy as np
import pytest

from headwise.vision.cutting import cut


@pytest.mark.parametrize("seed", range(40))
def test_an_upright_cut_is_within_a_pixel_or_so_of_opencvs_warp(seed):
    rng = np.random.default_rng(seed)
    ramps = np.indices((120, 200)).transpose(1, 2, 0)[..., (0, 1, 1)].astype(np.uint8)
    step, (x, y) = rng.uniform(0.6, 3), rng.uniform(-60, 220, 2)
    to_image, size = np.array([[step, 0, x], [0, step, y]]), tuple(rng.integers(8, 90, 2).tolist())
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    expected = cv2.warpAffine(ramps, to_image, size, flags=flags, borderMode=cv2.BORDER_REPLICATE)
    found = cut(ramps, to_image, size, cv2.INTER_LINEAR, cv2.BORDER_REPLICATE)
    np.testing.assert_allclose(found.astype(int), expected, atol=1 + step)
