import numpy as np
from sklearn.kernel_ridge import KernelRidge
from sklearn.model_selection import LeaveOneOut, cross_val_predict

from headwise.learning.kernel_ridge import KernelRidgeSolver


def test_predictions_and_left_out_errors_match_scikit_learn():
    rng = np.random.default_rng(0)
    inputs, targets, others = (
        rng.normal(size=(40, 5)),
        rng.normal(size=(40, 2)),
        rng.normal(size=(9, 5)),
    )
    solver = KernelRidgeSolver(inputs, np.full(40, 0.5))
    oracle = KernelRidge(alpha=0.5, kernel="rbf", gamma=1 / inputs.var(axis=0).sum())
    expected = oracle.fit(inputs, targets).predict(others)
    np.testing.assert_allclose(solver.fit(targets).predict(others), expected, atol=1e-4)
    left_out = targets - cross_val_predict(oracle, inputs, targets, cv=LeaveOneOut())
    np.testing.assert_allclose(solver.left_out_errors(targets), left_out, atol=1e-4)
