import json

import numpy as np
import pytest
from sklearn.linear_model import LinearRegression, Ridge

from headwise.errors import InputError
from headwise.learning.lwpr import Lwpr

GRID = np.stack(np.meshgrid(*[np.linspace(-1, 1, 41)] * 2), axis=-1).reshape(-1, 2)


def cross(points):
    x, y = points.T
    return np.max([np.exp(-10 * x**2), np.exp(-50 * y**2), 1.25 * np.exp(-5 * (x**2 + y**2))], 0)


def waves(count, seed=0):
    """Two smooth outputs of two inputs, with Gaussian noise."""
    rng = np.random.default_rng(seed)
    inputs = rng.uniform(-1, 1, (count, 2))
    outputs = np.column_stack([np.sin(3 * inputs[:, 0]), inputs[:, 0] * inputs[:, 1]])
    return inputs, outputs + rng.normal(0, 0.1, outputs.shape)


def trained(count=2000, **settings):
    return Lwpr([0.6, 0.6], [0.7, 0.35], **settings).partial_fit(*waves(count))


def normalised_error(model, inputs, truth):
    return np.mean((model.predict(inputs).mean[:, 0] - truth) ** 2) / truth.var()


def assert_same_state(first, second):
    (first_header, first_arrays), (second_header, second_arrays) = first.export(), second.export()
    assert first_header == second_header
    assert {name: array.tobytes() for name, array in first_arrays.items()} == {
        name: array.tobytes() for name, array in second_arrays.items()
    }


@pytest.mark.parametrize("metric", ["diagonal", "full"])
def test_learns_the_cross_function_as_well_as_the_authors_library(metric):
    errors = []
    for seed in range(5):
        rng = np.random.default_rng(seed)
        inputs = rng.uniform(-1, 1, (50_000, 2))
        outputs = cross(inputs) + rng.uniform(-0.05, 0.05, len(inputs))
        model = Lwpr([1, 1], outputs.std(), radius=0.1, metric=metric)
        for part in (slice(10_000), slice(10_000, None)):
            model.partial_fit(inputs[part], outputs[part])
            errors.append(normalised_error(model, GRID, cross(GRID)))
    assert np.mean(errors[::2]) <= 0.029
    assert np.mean(errors[1::2]) <= 0.018


def test_one_wide_field_adds_projections_until_it_matches_least_squares():
    rng = np.random.default_rng(0)
    inputs = rng.normal(size=(20_000, 4)) * [3, 1.5, 0.7, 0.3]
    outputs = inputs @ [0.3, -0.7, 1.5, 3] + 5 + rng.normal(0, 0.1, len(inputs))
    model = Lwpr(np.ones(4), 2.0, radius=10, metric_rate=0).partial_fit(inputs, outputs)
    reference = LinearRegression().fit(inputs, outputs).predict(inputs[:500])
    assert model.receptive_fields()[2].tolist() == [4]
    assert normalised_error(model, inputs[:500], reference) < 0.1**2 / outputs.var()  # The noise.


def test_uncorrelated_inputs_need_few_projections():
    rng = np.random.default_rng(0)
    inputs = rng.normal(size=(5000, 10))
    outputs = inputs.sum(axis=1) + rng.normal(0, 2, len(inputs))
    model = Lwpr.scaled_for(inputs, outputs, radius=10).partial_fit(inputs, outputs)
    assert model.receptive_fields()[2].max() <= 3


@pytest.mark.parametrize("size", [4, 30, 70])
def test_beats_ridge_regression_on_redundant_noisy_inputs(size):
    rng = np.random.default_rng(size)
    hidden = rng.uniform(-1.5, 1.5, (5000, 2))
    inputs = np.tanh(hidden @ rng.normal(0, 0.7, (2, size)) + rng.normal(0, 0.5, size))
    inputs += rng.normal(0, 0.03, inputs.shape)
    outputs = np.sin(2 * hidden[:, 0]) + hidden[:, 1] ** 2
    training, test = (inputs[:4000], outputs[:4000]), (inputs[4000:], outputs[4000:])
    model = Lwpr.scaled_for(*training).partial_fit(*training)
    assert normalised_error(model, *test) < 0.5 * (1 - Ridge().fit(*training).score(*test))


@pytest.mark.parametrize(("metric", "across"), [("diagonal", [1.0, 0.0]), ("full", [0.6, 0.8])])
def test_fields_narrow_across_a_ridge_and_not_along_it(metric, across):
    inputs = np.random.default_rng(0).uniform(-1, 1, (20_000, 2))
    outputs = np.exp(-20 * (inputs @ across) ** 2)
    model = Lwpr.scaled_for(inputs, outputs, metric=metric, radius=0.3)
    centres, metrics, _ = model.partial_fit(inputs, outputs).receptive_fields()
    values, vectors = np.linalg.eigh(metrics[np.argmin(np.abs(centres @ across))])
    assert values[1] > 3 * values[0]
    assert abs(vectors[:, 1] @ across) > 0.95


def test_activation_is_the_gaussian_of_the_reported_metric():
    model = trained(metric="full")
    centres, metrics, _ = model.receptive_fields(output=1)
    offsets = np.array([0.2, -0.4]) - centres
    expected = np.exp(-0.5 * np.einsum("ki,kij,kj->k", offsets, metrics, offsets)).max()
    assert model.predict([0.2, -0.4]).activation[1] == pytest.approx(expected)


def test_bounds_cover_fresh_samples_without_being_loose():
    inputs, outputs = waves(2000, seed=1)
    prediction = trained(10_000).predict(inputs)
    lower, upper = prediction.bounds()
    assert np.all(np.mean((lower < outputs) & (outputs < upper), axis=0) > 0.93)
    assert np.all(prediction.std.mean(axis=0) < 1.6 * (prediction.mean - outputs).std(axis=0))


@pytest.mark.parametrize("far", [[0.5, 30.0], [-1e9, 1e9]])
def test_far_from_all_fields_the_answer_is_in_range_and_the_bounds_span_it(far):
    _, outputs = waves(2000)
    prediction = trained().predict(far)
    assert np.all(np.abs(prediction.mean) <= np.abs(outputs).max(axis=0) + 1e-9)
    assert np.all(prediction.std >= np.ptp(outputs, axis=0) / 2)
    assert np.all(prediction.activation < 0.01)


def test_one_sample_gives_its_output_with_wide_bounds():
    model = Lwpr([1, 1], 10.0)
    model.update([3, 4], 25.0)
    prediction = model.predict([3, 4])
    assert prediction.mean == pytest.approx([25.0])
    assert prediction.std[0] >= 10


def test_units_and_origin_do_not_matter():
    inputs, outputs = waves(1500)
    predictions = []
    for unit, origin in ((np.ones(2), 0), (np.array([1e4, 1e-3]), 7)):
        data = inputs * unit + origin, outputs * unit - origin
        model = Lwpr.scaled_for(*data).partial_fit(*data)
        predictions.append((model.predict(GRID * unit + origin).mean + origin) / unit)
    np.testing.assert_allclose(*predictions, atol=1e-6)


def test_single_updates_equal_bulk_learning_and_outputs_are_independent():
    inputs, outputs = waves(400)
    settings = {"creation_activation": 0.5, "pruning_activation": 0.7}
    bulk, single = trained(400, **settings), Lwpr([0.6, 0.6], [0.7, 0.35], **settings)
    for sample, output in zip(inputs, outputs, strict=True):
        single.update(sample, output)
    assert_same_state(bulk, single)
    alone = Lwpr([0.6, 0.6], 0.35, **settings).partial_fit(inputs, outputs[:, 1])
    np.testing.assert_array_equal(alone.predict(GRID).mean[:, 0], bulk.predict(GRID).mean[:, 1])


def test_one_of_two_overlapping_fields_is_pruned():
    model = Lwpr([1], 1, radius=1, creation_activation=0.5, pruning_activation=0.8)
    model.partial_fit([[0.0], [1.2], [9.0]], [0, 0, 5])  # exp(−1.2²/2) = 0.49
    assert model.field_counts == [3]
    model.update([0.6], 0)  # exp(−0.6²/2) = 0.84 for both
    assert model.field_counts == [2]
    assert model.predict([[0.6], [9.0]]).mean[:, 0] == pytest.approx([0, 5])


def test_the_number_of_fields_is_bounded():
    assert trained(radius=0.05, max_fields=20).field_counts == [20, 20]


def test_forgetting_follows_a_changed_function():
    inputs, outputs = waves(6000)
    model = trained(initial_forgetting=0.99, final_forgetting=0.99).partial_fit(inputs, -outputs)
    assert normalised_error(model, GRID, -np.sin(3 * GRID[:, 0])) < 0.05


def test_a_long_run_of_one_sample_leaves_the_model_sound():
    model = trained(metric="full", final_forgetting=0.99)
    model.partial_fit(np.full((200_000, 2), 0.3), np.full((200_000, 2), 0.5))
    assert model.predict([0.3, 0.3]).mean == pytest.approx([0.5, 0.5], abs=1e-3)
    assert np.isfinite(model.predict(GRID)).all()


@pytest.mark.parametrize("count", [0, 1000])
@pytest.mark.parametrize("metric", ["diagonal", "full"])
def test_saved_and_embedded_models_go_on_learning_identically(tmp_path, metric, count):
    model = trained(count, metric=metric)
    model.save(tmp_path / "model.npz")
    header, arrays = model.export("yaw.")
    model.partial_fit(*waves(300, seed=2))
    for copy in (
        Lwpr.load(tmp_path / "model.npz"),
        Lwpr.restore(json.loads(json.dumps(header)), arrays, "yaw."),
    ):
        assert_same_state(copy.partial_fit(*waves(300, seed=2)), model)


def test_damaged_models_are_refused():
    header, arrays = trained(200).export()
    statistics = arrays["output0.statistics"].copy()
    statistics["projection_count"] = 99
    for name, damaged in {
        "statistics": statistics,
        "centres": arrays["output0.centres"][:-1],
        "roots": arrays["output0.roots"] * np.nan,
    }.items():
        with pytest.raises(InputError, match="damaged"):
            Lwpr.restore(header, {**arrays, f"output0.{name}": damaged})
    with pytest.raises(InputError, match="damaged"):
        Lwpr.restore({**header, "settings": {"max_fields": 2}}, arrays)


@pytest.mark.parametrize(
    ("inputs", "outputs", "message"),
    [
        ([[0, 0], [0, np.nan]], [[0, 0], [0, 0]], "inputs must be finite"),
        ([[0, 0], [0, 0]], [[0, 0], [0, np.inf]], "outputs must be finite"),
        ([[0, 0]], [[0, 1e300]], "check their units"),
        ([[0, 0, 0]], [[0, 0]], "any × 2"),
        ([[0, 0]], [[0, 0], [0, 0]], "1 × 2"),
        ([["left", 0]], [[0, 0]], "array of numbers"),
    ],
)
def test_bad_samples_are_refused_and_change_nothing(inputs, outputs, message):
    model = trained(100)
    with pytest.raises(InputError, match=message):
        model.partial_fit(inputs, outputs)
    assert_same_state(model, trained(100))


def test_bad_settings_and_queries_are_refused():
    with pytest.raises(InputError, match="positive spread"):
        Lwpr([1, 0], 1)
    with pytest.raises(InputError, match="above creation_activation"):
        Lwpr([1], 1, pruning_activation=0.1)
    with pytest.raises(InputError, match="learnt nothing yet"):
        Lwpr([1], 1).predict([0])
    with pytest.raises(InputError, match="inputs must be finite"):
        trained(10).predict([0, np.nan])
