import cv2
import numpy as np
import pytest

from headwise.room.cells import colour_cells, hog


def grey_crop(values):
    return np.repeat(np.clip(values, 0, 255).astype(np.uint8)[None, ..., None], 3, axis=3)


@pytest.mark.parametrize(("degrees", "unsigned", "signed"), [(0, 0, 0), (80, 4, 2), (200, 1, 5)])
def test_a_ramp_fills_the_bin_of_its_direction(degrees, unsigned, signed):
    down, right = np.indices((20, 20)) - 9.5
    crop = grey_crop(
        128.5 + 8 * (right * np.cos(np.radians(degrees)) + down * np.sin(np.radians(degrees)))
    )
    for cells, expected in ((hog(crop), unsigned), (hog(crop, True), signed)):
        middle = cells.reshape(5, 5, 9)[2, 2]
        # 16 pixels of gradient 16, against the floor of 60.
        assert middle[expected] == pytest.approx(256 / np.hypot(256, 60), abs=0.01)


def test_a_hidden_view_has_no_features():
    blank = np.zeros((1, 20, 20, 3), np.uint8)
    assert hog(blank).shape == (1, 225)
    assert not hog(blank).any()
    assert not colour_cells(blank).any()


def test_colour_cells_follow_opencv():
    blocks = np.random.default_rng(0).integers(40, 200, (5, 5, 3), dtype=np.uint8)
    cells = colour_cells(blocks.repeat(4, 0).repeat(4, 1)[None]).reshape(25, 3)
    expected = cv2.cvtColor(blocks, cv2.COLOR_BGR2YCrCb).reshape(25, 3)
    for channel in range(3):
        assert np.corrcoef(cells[:, channel], expected[:, channel])[0, 1] > 0.999
