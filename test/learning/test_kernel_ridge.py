import numpy as np
from sklearn import kernel_ridge

from headwise.learning.kernel_ridge import KernelRidge


def test_predictions_match_scikit_learn():
    rng = np.random.default_rng(0)
    inputs, targets, others = (rng.normal(size=shape) for shape in ((40, 5), (40, 2), (9, 5)))
    penalties = rng.uniform(0.1, 2, 40)
    oracle = kernel_ridge.KernelRidge(alpha=1, kernel="rbf", gamma=1 / inputs.var(axis=0).sum())
    expected = oracle.fit(inputs, targets, sample_weight=1 / penalties).predict(others)
    found = KernelRidge.fitted(inputs, targets, penalties).predict(others)
    np.testing.assert_allclose(found, expected, atol=1e-4)
