import numpy as np
import pytest

from headwise.ardrone.emulator.encoding import encode_images
from headwise.ardrone.navdata import Motion

PICTURES = 20


def numbered_picture(index):
    """Orange, with a white bar whose place tells the index."""
    image = np.full((360, 640, 3), (40, 120, 200), np.uint8)
    image[:, 32 * index : 32 * index + 32] = 255
    return image


@pytest.fixture(scope="session")
def clip():
    motions = [Motion(0.1, -0.2, 0.3, altitude=1 + index / 10) for index in range(PICTURES)]
    return encode_images(map(numbered_picture, range(PICTURES)), 20, motions)


@pytest.fixture(scope="session")
def clip_file(clip, tmp_path_factory):
    path = tmp_path_factory.mktemp("ardrone") / "clip.npz"
    clip.save(path)
    return path


@pytest.fixture(scope="session")
def index_shown():
    """Reads the index of a picture of `clip`, and fails on a smeared one."""

    def read(image):
        blue = image[::8, :, 0]
        bars = blue.reshape(len(blue), PICTURES, -1).mean(axis=(0, 2))
        assert np.sort(bars) == pytest.approx([40] * (PICTURES - 1) + [255], abs=15)
        return int(bars.argmax())

    return read
