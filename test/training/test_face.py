import numpy as np
import pytest

from headwise.face.inputs import DescriptorInputs
from headwise.face.model import FaceModel
from headwise.face.tables import FACE_SCORE
from headwise.training.face import fitted, train_from_simulation
from headwise.training.face_samples import Samples


def made_up(rng, count, understatement):
    """A network with known errors: it reads too little yaw, and its spread is twice too wide."""
    truth = rng.uniform((-1.4, -0.5, 0), (1.4, 0.5, 1.5), (count, 3))
    scores, noise = np.zeros(count, FACE_SCORE), rng.uniform(0.03, 0.12, count)
    scores["network_yaw"] = truth[:, 0] * understatement + rng.normal(0, noise)
    scores["network_tilt"] = truth[:, 1] + rng.normal(0, noise / 3)
    scores["network_spread"] = scores["joint_spread"] = 2 * noise
    scores["d"] = (0.155 / np.exp(truth[:, 2] + rng.normal(0, 0.04, count))) ** 2
    scores["descriptor"] = rng.normal(size=scores["descriptor"].shape)
    return Samples(scores, truth, np.arange(count) // 8)


@pytest.mark.parametrize(("understatement", "share_of_error"), [(1.0, 1.001), (0.75, 0.55)])
def test_training_corrects_only_what_is_wrong_and_calibrates(understatement, share_of_error):
    rng = np.random.default_rng(0)
    samples, test = (made_up(rng, 1500, understatement) for _ in range(2))
    model = fitted(FaceModel.untrained(DescriptorInputs.fitted_to(samples.scores)), samples, rng)
    estimates, spreads = model.predict(test.scores)
    misses = np.abs(estimates - test.truth)
    uncorrected = np.abs(test.scores["network_yaw"] - test.truth[:, 0])
    assert misses[:, 0].mean() < share_of_error * uncorrected.mean()
    assert np.mean(misses < 1.645 * spreads, axis=0) == pytest.approx(0.9, abs=0.04)


def test_the_same_seed_gives_the_same_model():
    scores = made_up(np.random.default_rng(0), 5, 1.0).scores
    first, second = (train_from_simulation("descriptor", 3, people=3) for _ in range(2))
    assert np.array_equal(first.predict(scores), second.predict(scores))
