"""The networks' training, in miniature. It runs where the `train` extra is installed."""

import cv2
import numpy as np
import pytest
from shared_data import real_data

from headwise.progress import silent
from headwise.vision.describer import CROP_PX, DESCRIPTOR_SIZE, IS_PHOTO, Describer
from headwise.vision.detector import Detector

pytest.importorskip("torch")
pytest.importorskip("onnx")

from headwise.training.networks.recipe import Recipe, train_networks


def test_the_recipe_writes_networks_that_run(tmp_path):
    rng = np.random.default_rng(0)
    cv2.imwrite(str(tmp_path / "photo.jpg"), rng.integers(0, 255, (200, 200, 3), np.uint8))
    cv2.imwrite(
        str(tmp_path / "thing.png"),
        np.pad(np.full((9, 9, 4), 255, np.uint8), ((3, 3), (3, 3), (0, 0))),
    )
    recipe = Recipe(real_data("pointing04"), tmp_path, tmp_path / "scratch", effort=0.0005)
    train_networks(recipe, tmp_path, silent)
    found = Describer(tmp_path)(rng.integers(0, 255, (3, CROP_PX, CROP_PX, 3), np.uint8))
    assert found.descriptor.shape == (3, DESCRIPTOR_SIZE)
    assert np.isfinite(found.outputs).all()
    close = Describer(tmp_path, "close_up")(np.zeros((2, CROP_PX, CROP_PX, 3), np.uint8))
    assert close.outputs.shape == (2, IS_PHOTO + 1) and np.isfinite(close.outputs).all()
    assert Detector(tmp_path)(np.zeros((80, 120, 3), np.uint8), 1e-6).shape[1] == 4
