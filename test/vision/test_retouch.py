import cv2
import numpy as np
import pytest

from headwise.vision.describer import standardised
from headwise.vision.retouch import KNOBS, Retouch

CROPS = np.random.default_rng(0).integers(20, 230, (3, 48, 48, 3), dtype=np.uint8)


def test_zero_knobs_change_nothing_that_the_descriptor_reads():
    np.testing.assert_allclose(standardised(Retouch()(CROPS)), standardised(CROPS), atol=1e-3)


def test_mixing_can_swap_red_and_blue():
    knobs = np.zeros(KNOBS)
    knobs[:9] = (np.eye(3)[::-1] - np.eye(3)).ravel()
    swapped = np.ascontiguousarray(CROPS[..., ::-1])
    np.testing.assert_allclose(
        standardised(Retouch(knobs)(CROPS)), standardised(swapped), atol=1e-3
    )


def test_strong_sharpening_restores_detail_and_clips_nothing():
    blurred = np.stack([cv2.GaussianBlur(crop, (0, 0), 0.8) for crop in CROPS])
    sharpened = Retouch(2 * np.eye(KNOBS)[13])(blurred)
    before, after = (np.corrcoef(c.ravel(), CROPS.ravel())[0, 1] for c in (blurred, sharpened))
    assert after > before + 0.1
    assert np.isin(sharpened, (0, 255)).mean() < 0.002


@pytest.mark.parametrize("knobs", [np.zeros(3), np.full(KNOBS, np.nan)])
def test_damaged_knobs_are_refused(knobs):
    with pytest.raises(ValueError, match="15 finite"):
        Retouch(knobs)
