import cvxpy as cp
import numpy as np
import pytest
from scipy.linalg import logm
from sklearn.svm import SVC

from headwise.experiments.room.arco import patch_covariances, pixel_values, tangent_vectors
from headwise.experiments.room.examples import Examples
from headwise.experiments.room.l21 import L21Problem
from headwise.experiments.room.methods import Method, all_methods
from headwise.experiments.room.svms import OneSvm, SvmPerView
from headwise.geometry.angles import CLASS_CENTRES


def examples(seed, per_class, noise, turn_per_region=0.0):
    """Four views of the pan's cosine and sine, which may turn from one region to the next."""
    rng = np.random.default_rng(seed)
    cells = rng.permutation(200 * per_class) % 200
    pans, regions = CLASS_CENTRES[cells % 8], cells // 8
    seen = pans + turn_per_region * regions
    features = np.tile(np.column_stack([np.cos(seen), np.sin(seen)]), 4)
    features += rng.normal(0, noise, features.shape)
    return Examples(features, pans, regions, np.zeros((len(pans), 8)))


@pytest.mark.parametrize("sparsity", [0.01, 0.8])
def test_l21_reaches_the_optimum_of_cvxpy(sparsity):
    rng = np.random.default_rng(0)
    features, tasks, ridge = rng.normal(size=(70, 12)), rng.integers(3, size=70), 0.05
    targets = np.eye(2)[(features[:, 0] + tasks * features[:, 1] > 0).astype(int)]
    best = cp.Variable((6, 12))
    loss = sum(
        cp.sum_squares(features[tasks == t] @ best[2 * t : 2 * t + 2].T - targets[tasks == t])
        / np.sum(tasks == t)
        for t in range(3)
    )
    penalty = ridge * cp.sum_squares(best) + sparsity * cp.sum(cp.norm(best, axis=0))
    cp.Problem(cp.Minimize(loss + penalty)).solve()

    problem = L21Problem(features, targets, tasks, 3)
    problem.solve(0.2, 1.0)  # a warm start must not change the answer
    weights = problem.solve(sparsity, ridge, tolerance=1e-9)
    np.testing.assert_allclose(weights.reshape(6, 12), best.value, atol=2e-4)


@pytest.mark.parametrize("parameters", [{"cost": 3.0}, {"cost": 3.0, "gamma": 0.5}])
def test_margins_and_classes_are_those_of_a_plain_svm(parameters):
    training, queries = examples(0, 2, 0.8), examples(1, 1, 0.8)
    unit = np.sqrt(np.square(training.features[:, None] - training.features).sum(axis=2).mean())
    gamma = parameters.get("gamma")
    plain = SVC(kernel="rbf", C=6, gamma=gamma) if gamma else SVC(kernel="linear", C=3)
    plain.set_params(decision_function_shape="ovo").fit(training.features / unit, training.classes)

    machine, asked = OneSvm(training, queries), queries.features / unit
    np.testing.assert_allclose(
        machine.margins(parameters), plain.decision_function(asked), atol=0.02
    )
    assert np.mean(machine(parameters) == plain.predict(asked)) > 0.97  # ties break differently


def test_fused_views_do_nearly_as_well_as_the_best_possible_rule():
    training, queries = examples(0, 3, 0.6), examples(1, 3, 0.6)
    x, y = queries.features.reshape(-1, 4, 2).mean(axis=1).T
    best = queries.accuracy(np.rint(np.arctan2(y, x) / CLASS_CENTRES[1]) % 8)
    fused = SvmPerView(training, queries)({"cost": 1.0, "gamma": 0.5})
    assert queries.accuracy(fused) > best - 0.04


@pytest.mark.parametrize(
    ("name", "knows_regions"),
    [
        ("FEGA-MTL", True),
        ("Region graph only", True),
        ("One SVM per region", True),
        ("ℓ21 multi-task", True),
        ("One Gaussian SVM", False),
    ],
)
def test_only_methods_that_know_the_region_follow_a_look_that_turns(name, knows_regions):
    method = next(method for method in all_methods() if method.name == name)
    pool, validation, test = (examples(seed, 2, 0.05, turn_per_region=0.25) for seed in range(3))
    _, (accuracy,) = method.trials(pool, [np.arange(len(pool))], validation, test, reach=4)
    assert accuracy > 0.9 if knows_regions else accuracy < 0.3


def test_parameters_follow_the_validation_data_and_not_the_test_data():
    pool, validation, test = (examples(seed, 1, 0.1) for seed in range(3))

    def classifier(_, queries):
        suits = 4.0 if queries is validation else 1.0
        return lambda parameters: (queries.classes + (parameters["x"] != suits)) % 8

    outcome = Method("", classifier, {"x": 1.0}).trials(pool, [np.arange(8)], validation, test, 4)
    assert outcome == ({"x": 4.0}, [0.0])


def test_patches_hold_the_covariance_of_their_own_pixels():
    crops = np.random.default_rng(0).integers(256, size=(2, 20, 20, 3), dtype=np.uint8)
    values = pixel_values(crops)
    covariances = patch_covariances(values)
    assert covariances.shape == (2, 9, 8, 8)
    middle_right = np.cov(values[1, 5:15, 10:20].reshape(100, 8).T, bias=True)
    np.testing.assert_allclose(covariances[1, 5], middle_right + 0.1 * np.eye(8), atol=1e-9)


def test_tangent_vectors_keep_log_euclidean_distances():
    roots = np.random.default_rng(0).normal(size=(2, 5, 9))
    first, second = matrices = roots @ roots.swapaxes(1, 2)
    distance = np.linalg.norm(np.subtract(*tangent_vectors(matrices)))
    assert distance == pytest.approx(np.linalg.norm(logm(first) - logm(second)))
