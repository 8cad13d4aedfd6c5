import numpy as np
import pytest
from scipy import special

from headwise.vision.odds import expit, logit


def test_chances_and_log_odds_agree_with_scipy():
    log_odds = np.array([-1000, -20, -0.3, 0, 2, 1000], np.float32)
    assert expit(log_odds).dtype == np.float32
    np.testing.assert_allclose(expit(log_odds), special.expit(log_odds), rtol=1e-5)
    for chance in (0.0, 0.02, 0.5, 0.9, 1.0):
        assert logit(chance) == pytest.approx(special.logit(chance))
