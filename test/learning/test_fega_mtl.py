import json

import cvxpy as cp
import numpy as np
import pytest
from sklearn.linear_model import Ridge

from headwise.errors import InputError
from headwise.learning.fega_mtl import FegaMtl
from headwise.learning.fega_search import Samples, accuracy, search_lambdas

TASKS, CLASSES = 4, 4
CHAIN = np.diag([1.0, 0.4, 0.7], 1) + np.diag([1.0, 0.4, 0.7], -1)
RING = np.roll(np.eye(CLASSES), 1, axis=0) + np.roll(np.eye(CLASSES), -1, axis=0)
NAMES = ("lambda_theta", "lambda_s", "lambda_1", "lambda_2")


def draw(count, size=6, seed=0, noise=0.7):
    """Correlated features whose class means drift along the chain of tasks, and a constant."""
    base, drift = np.random.default_rng(99).normal(size=(2, CLASSES, size))
    rng = np.random.default_rng(seed)
    labels, tasks = rng.integers(CLASSES, size=count), rng.integers(TASKS, size=count)
    features = base[labels] + 0.2 * tasks[:, None] * drift[labels] + rng.normal(size=(count, 1))
    features += noise * rng.normal(size=features.shape)
    features[:, -1] = 1.0
    return features, labels, tasks


def model_with(lambdas, **settings):
    return FegaMtl(CHAIN, RING, **dict(zip(NAMES, lambdas, strict=True)), **settings)


def paper_objective(shared, own, features, targets, tasks, weight, lambdas):
    """The objective term by term, for one C × D block of cvxpy variables or numbers per task."""
    lambda_theta, lambda_s, lambda_1, lambda_2 = lambdas
    total = 0
    for task in range(TASKS):
        rows = tasks == task
        if rows.any():
            errors = targets[rows] - features[rows] @ (shared[task] + own[task]).T
            total += cp.sum_squares(np.diag(np.sqrt(weight[rows] / weight[rows].sum())) @ errors)
        total += lambda_theta * cp.sum_squares(own[task]) + lambda_s * cp.sum_squares(shared[task])
        for other in range(task):
            distance = cp.sum(cp.abs(shared[task] - shared[other]))
            total += lambda_s * lambda_1 * CHAIN[task, other] * distance
        for label in range(CLASSES):
            total += lambda_s * lambda_2 * cp.norm1(shared[task][label] - shared[task][label - 1])
    return total


def assert_optimal(model, *problem):
    shared, own = ([cp.Variable(model.weights.shape[1:]) for _ in range(TASKS)] for _ in range(2))
    optimum = cp.Problem(cp.Minimize(paper_objective(shared, own, *problem))).solve(cp.CLARABEL)
    reached = paper_objective(model.shared, model.weights - model.shared, *problem).value
    assert model.objective == pytest.approx(reached, rel=1e-9)
    assert reached == pytest.approx(optimum, rel=1e-4)
    assert reached * (1 - model.solution.gap) <= optimum * (1 + 1e-6)


@pytest.mark.parametrize(("count", "size"), [(120, 6), (30, 16)])
@pytest.mark.parametrize(
    "lambdas",
    [(1, 0.05, 0.05, 0.005), (0.125, 8, 8, 8), (8, 0.125, 1, 0.125), (100, 0.002, 5, 0)],
)
def test_reaches_the_optimum_that_cvxpy_finds(count, size, lambdas):
    features, labels, tasks = draw(count, size)
    model = model_with(lambdas).fit(features, labels, tasks)
    assert_optimal(model, features, np.eye(CLASSES)[labels], tasks, np.ones(count), lambdas)


def test_optimal_with_soft_targets_weights_repeated_features_and_an_empty_task():
    features, _, tasks = draw(90)
    features = np.column_stack([features, features[:, 0], np.zeros(90)])
    tasks[tasks == 2] = 0
    rng = np.random.default_rng(1)
    targets, weight = rng.dirichlet(np.full(CLASSES, 0.3), 90), rng.integers(0, 4, 90)
    lambdas = (2, 0.1, 0.2, 0.05)
    model = model_with(lambdas).fit(features, targets, tasks, weight)
    assert_optimal(model, features, targets, tasks, weight, lambdas)


def test_without_graph_terms_each_task_is_a_ridge_regression():
    features, labels, tasks = draw(100)
    model = model_with((0.3, 0.6, 0, 0), tolerance=1e-12).fit(features, labels, tasks)
    for task in range(TASKS):
        rows = tasks == task
        ridge = Ridge(alpha=rows.sum() / (1 / 0.3 + 1 / 0.6), fit_intercept=False)
        ridge.fit(features[rows], np.eye(CLASSES)[labels[rows]])
        scores = model.decision_function(features, np.full(100, task))
        np.testing.assert_allclose(scores, ridge.predict(features), atol=1e-5)


def test_a_task_without_samples_borrows_from_its_neighbours():
    features, labels, tasks = draw(400, noise=0.3)
    unseen = tasks == 1
    training, test = (Samples(features[at], labels[at], tasks[at]) for at in (~unseen, unseen))
    assert accuracy(model_with((5, 0.02, 2, 0)).fit(*training), test) > 0.8
    assert not model_with((5, 0.02, 0, 0)).fit(*training).weights[1].any()


def test_clusters_split_where_the_tasks_disagree():
    features, labels, tasks = draw(400)
    labels = np.where(tasks >= 2, (labels + 2) % CLASSES, labels)
    graph = np.diag([1.0, 0.01, 1.0], 1)
    model = FegaMtl(graph + graph.T, RING, lambda_1=20).fit(features, labels, tasks)
    assert model.clusters().tolist() == [0, 0, 1, 1]
    assert model.clusters(agreement=0).tolist() == [0, 0, 0, 0]


def test_a_warm_start_takes_fewer_iterations_to_the_same_objective():
    data = draw(60, 16)
    near = model_with((10, 0.01, 0.5, 0.05)).fit(*data)
    cold = model_with((10, 0.01, 0.52, 0.05)).fit(*data)
    warm = model_with((10, 0.01, 0.52, 0.05)).fit(*data, start=near)
    assert warm.objective == pytest.approx(cold.objective, rel=1e-4)
    assert warm.solution.iterations < cold.solution.iterations


def test_the_search_improves_accuracy_on_fresh_data():
    training, validation, test = (
        Samples(*draw(count, 20, seed, noise=1.5)) for seed, count in enumerate((60, 300, 1000))
    )
    template = model_with((0.5, 0.5, 0.02, 0))
    best = search_lambdas(template, training, lambda model: accuracy(model, validation))
    assert accuracy(best, test) > accuracy(template.fit(*training), test) + 0.02
    assert best.settings.lambda_2 == 0


def test_stopping_early_warns():
    with pytest.warns(RuntimeWarning, match="raise max_iterations"):
        model_with((100, 0.001, 1, 1), max_iterations=2).fit(*draw(40))


def test_saved_and_embedded_models_score_the_same(tmp_path):
    features, labels, tasks = draw(50)
    model = FegaMtl(CHAIN, RING, lambda_1=0.3).fit(features, labels, tasks)
    model.save(tmp_path / "model.npz")
    header, arrays = model.export("pan.")
    for copy in (
        FegaMtl.load(tmp_path / "model.npz"),
        FegaMtl.restore(json.loads(json.dumps(header)), {**arrays, "weights": np.ones(1)}, "pan."),
    ):
        assert (copy.settings, copy.objective) == (model.settings, model.objective)
        np.testing.assert_array_equal(
            copy.decision_function(features, tasks), model.decision_function(features, tasks)
        )
    with pytest.raises(InputError, match="damaged"):
        FegaMtl.restore(header, {**arrays, "pan.weights": np.ones(3)}, "pan.")


def test_no_rows_give_no_predictions():
    assert FegaMtl(CHAIN, RING).fit(*draw(20)).predict(np.empty((0, 6)), []).shape == (0,)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"features": np.full((3, 2), np.nan)}, "features must be finite"),
        ({"features": np.ones(3)}, "shape of features"),
        ({"features": np.ones((0, 2))}, "features are empty"),
        ({"features": np.full((3, 2), 1e30), "tasks": [0, 0, 0]}, "features are too large"),
        ({"labels": [0, 1, 4]}, "indices from 0 to 3"),
        ({"labels": [0.5, 1, 2]}, "integer indices"),
        ({"labels": np.ones((3, 5))}, "3 × 4"),
        ({"tasks": [0, -1, 2]}, "tasks run from -1"),
        ({"sample_weight": [1, -1, 1]}, "weights of 0 or more"),
    ],
)
def test_bad_training_data_is_refused(change, message):
    good = {"features": np.ones((3, 2)), "labels": [0, 1, 2], "tasks": [0, 1, 2]}
    with pytest.raises(InputError, match=message):
        FegaMtl(CHAIN, RING).fit(**{**good, **change})


def test_bad_graphs_settings_and_queries_are_refused():
    with pytest.raises(InputError, match="symmetric"):
        FegaMtl(np.triu(CHAIN), RING)
    with pytest.raises(InputError, match="square"):
        FegaMtl(CHAIN, RING[:2])
    with pytest.raises(InputError, match="lambda_s is 0"):
        FegaMtl(CHAIN, RING, lambda_s=0)
    with pytest.raises(InputError, match="call fit"):
        FegaMtl(CHAIN, RING).predict(np.ones((1, 6)), [0])
    with pytest.raises(InputError, match="any × 6"):
        FegaMtl(CHAIN, RING).fit(*draw(20)).predict(np.ones((1, 5)), [0])
