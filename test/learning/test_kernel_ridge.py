import numpy as np
from sklearn import kernel_ridge

from headwise.learning.kernel_ridge import KernelRidge


def test_predictions_match_scikit_learn():
    rng = np.random.default_rng(0)
    inputs, targets, others = (rng.normal(size=shape) for shape in ((40, 5), (40, 2), (9, 5)))
    oracle = kernel_ridge.KernelRidge(alpha=1, kernel="rbf", gamma=0.4**2).fit(inputs, targets)
    found = KernelRidge(0.4 * inputs, 0.4, oracle.dual_coef_).predict(others)
    np.testing.assert_allclose(found, oracle.predict(others), atol=1e-4)
