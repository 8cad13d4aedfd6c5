"""Face models that release 0.1.0 saved.

Each had learnt from labels that one simulated face, really at 25° and 1.5 m, is at 40° and 2 m. Its
example holds that face's scores, and what the release predicted from them.
"""

from pathlib import Path

import numpy as np
import pytest
from face_scenes import LENS, camera_before, frame, picture, standing

from headwise.face.model import FaceModel
from headwise.face.pipeline import FacePipeline
from headwise.face.settings import FEATURES

STORED = Path(__file__).parent / "stored"


@pytest.mark.parametrize("features", FEATURES)
def test_a_stored_model_predicts_as_it_did_and_goes_on_learning(features, tmp_path):
    model = FaceModel.load(STORED / f"{features}.npz")
    with np.load(STORED / f"{features}-example.npz") as example:
        scores, estimates, spreads = (example[n] for n in ("scores", "estimates", "spreads"))
    assert np.array(model.predict(scores)) == pytest.approx(np.array([estimates, spreads]))
    model.learn(scores.repeat(100), (estimates + 0.2).repeat(100, axis=0))
    model.save(tmp_path / "model.npz")
    assert np.all(FaceModel.load(tmp_path / "model.npz").predict(scores)[0] > estimates + 0.02)


@pytest.mark.parametrize("features", FEATURES)
def test_what_a_stored_model_learnt_still_applies_to_pictures(features):
    pipeline = FacePipeline(LENS, FaceModel.load(STORED / f"{features}.npz"))
    (row,) = pipeline.step(frame(picture(camera_before(), standing(25)))).rows
    assert np.degrees(row["yaw"]) == pytest.approx(40, abs=5)
    assert row["distance"] == pytest.approx(2, rel=0.08)
