"""LWPR's equations, compiled. They share a file because numba's cache follows only one.

Outputs arrive with a spread of about 1, and inputs scaled so that a new field's metric is I.
"""

from typing import NamedTuple

import numpy as np

from headwise.arrays import Floats
from headwise.compiled import compiled
from headwise.learning.lwpr_fields import Fields

_CUTOFF = 0.01  # Fields that are less active neither learn nor predict.
_REACH = -2 * np.log(_CUTOFF)  # The squared distance at which that happens.
_SETTLED_WEIGHT = 10.0  # A fit's errors guide its structure once it has seen this much.
_DAMPING_WEIGHT = 30.0  # Added to W in metric steps, which are noisy while a field is young.
_MAX_METRIC_STEP = 0.1  # Relative; it keeps M's diagonal positive.
_MAX_LEVERAGE = 0.9
# The mean error follows the last tenth of a field's life. Counting its large first errors would
# make every later sample look good, and the field would swell until it hid all others.
_RECENCY = 10.0
_TINY = 1e-30


class Rules(NamedTuple):
    """The settings that learning needs; `LwprSettings` describes them."""

    creation_activation: float
    pruning_activation: float
    metric_rate: float
    metric_penalty: float
    initial_forgetting: float
    final_forgetting: float
    forgetting_inertia: float
    projection_ratio: float
    ridge: float


class _Scratch(NamedTuple):
    offset: Floats  # M (x − c)
    residuals: Floats  # x_res before each projection, and after the last
    scores: Floats  # z
    gram: Floats  # M M′


@compiled
def learn(fields: Fields, rules: Rules, inputs: Floats, outputs: Floats) -> tuple[int, int]:
    """Learn each sample in turn, until a field is to be pruned.

    Returns how many samples were learnt, and that field or −1.
    """
    scratch = _scratch(fields)
    distances = np.empty(len(fields.centres))
    for sample in range(len(inputs)):
        point, output = inputs[sample], outputs[sample]
        is_first = fields.used[0] == 0
        fields.output_range[0] = output if is_first else min(fields.output_range[0], output)
        fields.output_range[1] = output if is_first else max(fields.output_range[1], output)

        _measure_distances(fields, point, distances)
        best, second, best_activation, second_activation = 0, 0, 0.0, 0.0
        for field in range(fields.used[0]):
            if distances[field] < _REACH:
                activation = np.exp(-0.5 * distances[field])
                _update_field(fields, field, rules, point, output, activation, scratch)
                if activation > best_activation:
                    second, second_activation = best, best_activation
                    best, best_activation = field, activation
                elif activation > second_activation:
                    second, second_activation = field, activation

        if second_activation > rules.pruning_activation:
            narrower = _log_determinant(fields, best) > _log_determinant(fields, second)
            return sample + 1, best if narrower else second
        if best_activation < rules.creation_activation and fields.used[0] < len(distances):
            _add_field(fields, rules, point, output)
    return len(inputs), -1


@compiled
def predict(fields: Fields, familiar: float, inputs: Floats, results: Floats) -> None:
    """Fill the three rows of `results`: mean, standard deviation and highest activation.

    Where the activations sum to less than `familiar`, the bounds widen to the outputs' range.
    """
    scratch = _scratch(fields)
    distances = np.empty(len(fields.centres))
    pulled_in = np.empty(inputs.shape[1])
    lowest, highest = fields.output_range[0], fields.output_range[1]
    ignorance = max(0.25 * (highest - lowest) ** 2, 1.0)
    for sample in range(len(inputs)):
        point = inputs[sample]
        _measure_distances(fields, point, distances)
        nearest, least, total, mean, spread = 0, np.inf, 0.0, 0.0, 0.0
        for field in range(fields.used[0]):
            if distances[field] < least:
                nearest, least = field, distances[field]
            if distances[field] < _REACH:
                activation = np.exp(-0.5 * distances[field])
                local, variance = _predict_field(fields, field, point, activation, scratch)
                total += activation
                deviation = local - mean
                mean += deviation * activation / total
                spread += activation * (deviation * (local - mean) + variance)

        if total == 0:
            # The nearest field answers for the closest point within its reach.
            share = np.sqrt(_REACH / least)
            for i in range(len(point)):
                centre = fields.centres[nearest, i]
                pulled_in[i] = centre + share * (point[i] - centre)
            local, variance = _predict_field(fields, nearest, pulled_in, _CUTOFF, scratch)
            total, mean, spread = _CUTOFF, min(max(local, lowest), highest), _CUTOFF * variance

        novelty = max(1 / total - 1 / familiar, 0.0) / (1 / _CUTOFF - 1 / familiar)
        results[0, sample] = mean
        results[1, sample] = np.sqrt(spread / total + novelty * ignorance)
        results[2, sample] = np.exp(-0.5 * least)


@compiled
def _scratch(fields: Fields) -> _Scratch:
    _, bands, size = fields.roots.shape
    projections = fields.projections.shape[1]
    return _Scratch(
        np.empty(size),
        np.empty((projections + 1, size)),
        np.empty(projections),
        np.empty((bands, bands)),
    )


@compiled
def _measure_distances(fields: Fields, point: Floats, distances: Floats) -> None:
    """(x − c)′ D (x − c) for every field."""
    centres, roots, size = fields.centres, fields.roots, len(point)
    for field in range(fields.used[0]):
        total = 0.0
        if roots.shape[1] == 1:
            for i in range(size):
                total += (roots[field, 0, i] * (point[i] - centres[field, i])) ** 2
        else:
            for i in range(size):
                total += _offset_along(roots, centres, field, point, i) ** 2
        distances[field] = total


@compiled
def _offset_along(roots: Floats, centres: Floats, field: int, point: Floats, row: int) -> float:
    """One row of M (x − c), for a full metric."""
    total = 0.0
    for j in range(row, len(point)):
        total += roots[field, j - row, row] * (point[j] - centres[field, j])
    return total


@compiled
def _project(fields: Fields, field: int, point: Floats, scratch: _Scratch) -> tuple[float, float]:
    """The local model's output and z′q. Leaves z and x_res in `scratch`."""
    residuals, statistics = scratch.residuals, fields.statistics[field]
    for i in range(len(point)):
        residuals[0, i] = point[i] - fields.mean_inputs[field, i]
    output, leverage = statistics["mean_output"], 0.0
    for r in range(statistics["projection_count"]):
        projection = fields.projections[field, r]
        score = 0.0
        for i in range(len(point)):
            score += residuals[r, i] * fields.directions[field, r, i]
        score *= projection["inverse_length"]
        relative = score * projection["inverse_squares"]
        for i in range(len(point)):
            residuals[r + 1, i] = residuals[r, i] - relative * fields.loadings[field, r, i]
        scratch.scores[r] = score
        output += projection["slope"] * score
        leverage += score * relative
    return output, leverage


@compiled
def _predict_field(
    fields: Fields, field: int, point: Floats, activation: float, scratch: _Scratch
) -> tuple[float, float]:
    """The local model's output and its variance."""
    output, leverage = _project(fields, field, point, scratch)
    statistics = fields.statistics[field]
    weight = statistics["weight"]
    # The second term keeps a young field from trusting a few lucky samples.
    noise = statistics["mean_error"] * weight / max(weight - statistics["used_freedom"], 1.0)
    noise += 1 / (1 + weight) ** 2
    return output, noise * (1 + activation * leverage)


@compiled
def _update_field(
    fields: Fields,
    field: int,
    rules: Rules,
    point: Floats,
    output: float,
    activation: float,
    scratch: _Scratch,
) -> None:
    statistics = fields.statistics[field]
    keep = statistics["forgetting"]
    predicted, _ = _project(fields, field, point, scratch)
    unseen_error = output - predicted  # e_cv
    last = statistics["projection_count"] - 1
    last_part = fields.projections[field, last]["slope"] * scratch.scores[last]

    error, leverage = _update_regression(fields, field, rules, point, output, activation, scratch)
    statistics["used_freedom"] = keep * statistics["used_freedom"] + activation * leverage
    if rules.metric_rate > 0 and statistics["weight"] > _SETTLED_WEIGHT:
        slope = _error_gradient(fields, field, activation, unseen_error, error, leverage, scratch)
        share = rules.metric_rate * activation / (statistics["weight"] + _DAMPING_WEIGHT)
        error_gain, penalty_gain = -share * slope, share * 4 * rules.metric_penalty / len(point)
        if fields.roots.shape[1] == 1:
            _step_diagonal_metric(fields, field, point, error_gain, penalty_gain)
        else:
            _step_full_metric(fields, field, point, error_gain, penalty_gain, scratch)
    recency = _RECENCY * activation / (statistics["weight"] + (_RECENCY - 1) * activation)
    statistics["mean_error"] += recency * (unseen_error**2 - statistics["mean_error"])
    _consider_projection(fields, field, rules, activation, unseen_error, last_part)
    statistics["forgetting"] += (1 - rules.forgetting_inertia) * (rules.final_forgetting - keep)


@compiled
def _update_regression(
    fields: Fields,
    field: int,
    rules: Rules,
    point: Floats,
    output: float,
    activation: float,
    scratch: _Scratch,
) -> tuple[float, float]:
    """One step of weighted partial least squares. Returns the error e and the leverage h."""
    statistics = fields.statistics[field]
    keep = statistics["forgetting"]
    statistics["weight"] = keep * statistics["weight"] + activation
    share = activation / statistics["weight"]
    error = output - statistics["mean_output"]
    statistics["mean_output"] += share * error
    for i in range(len(point)):
        fields.mean_inputs[field, i] += share * scratch.residuals[0, i]

    # Deviations are from the old means; this weight makes their sums those about the new ones.
    weight, leverage = activation * (1 - share), 0.0
    for r in range(statistics["projection_count"]):
        projection, score = fields.projections[field, r], scratch.scores[r]
        squared_length = _TINY
        for i in range(len(point)):
            weighted = weight * scratch.residuals[r, i]
            fields.loadings[field, r, i] = keep * fields.loadings[field, r, i] + weighted * score
            direction = keep * fields.directions[field, r, i] + weighted * error
            fields.directions[field, r, i] = direction
            squared_length += direction * direction
        projection["inverse_length"] = 1 / np.sqrt(squared_length)
        projection["score_squares"] = keep * projection["score_squares"] + weight * score * score
        projection["score_residuals"] = (
            keep * projection["score_residuals"] + weight * score * error
        )
        projection["inverse_squares"] = 1 / (projection["score_squares"] + rules.ridge)
        projection["slope"] = projection["score_residuals"] * projection["inverse_squares"]
        error -= projection["slope"] * score
        leverage += weight * score * score * projection["inverse_squares"]
    return error, leverage


@compiled
def _error_gradient(
    fields: Fields,
    field: int,
    activation: float,
    unseen_error: float,
    error: float,
    leverage: float,
    scratch: _Scratch,
) -> float:
    """W·∂J1/∂w: how the leave-one-out error changes with this sample's activation."""
    statistics = fields.statistics[field]
    keep = statistics["forgetting"]
    gradient = unseen_error**2 - statistics["mean_error"]
    weighted_error = activation * unseen_error
    inflation = 1 / (1 - min(leverage, _MAX_LEVERAGE))
    for r in range(statistics["projection_count"]):
        projection, score = fields.projections[field, r], scratch.scores[r]
        relative = score * projection["inverse_squares"]  # q
        error_trace, leverage_trace = projection["error_trace"], projection["leverage_trace"]
        gradient -= 2 * relative * (error * error_trace + relative * leverage_trace)
        term = weighted_error * score
        projection["error_trace"] = keep * error_trace + term * inflation
        projection["leverage_trace"] = keep * leverage_trace + term * term * inflation
    return gradient


@compiled
def _step_diagonal_metric(
    fields: Fields, field: int, point: Floats, error_gain: float, penalty_gain: float
) -> None:
    """`_step_full_metric` for a diagonal M."""
    for i in range(len(point)):
        root = fields.roots[field, 0, i]
        offset = root * (point[i] - fields.centres[field, i])
        # Each input holds 1/N of the distance; without the factor N, learning would slow.
        step = len(point) * (error_gain * offset**2 + penalty_gain * root**4)
        fields.roots[field, 0, i] -= _limited(step) * root


@compiled
def _step_full_metric(
    fields: Fields,
    field: int,
    point: Floats,
    error_gain: float,
    penalty_gain: float,
    scratch: _Scratch,
) -> None:
    """Descend ∂J/∂M = error_gain·M d d′ + penalty_gain·M D, where d = x − c.

    The step is taken in the field's own coordinates, so that wide and narrow fields change at
    the same relative pace: M ← (I − T) M, with T from the upper triangle of (∂J/∂M) M′.
    """
    roots, offset, gram, size = fields.roots, scratch.offset, scratch.gram, len(point)
    for i in range(size):
        offset[i] = _offset_along(roots, fields.centres, field, point, i)
        for j in range(i, size):
            total = 0.0
            for k in range(j, size):
                total += roots[field, k - i, i] * roots[field, k - j, j]
            gram[i, j] = gram[j, i] = total
    for i in range(size):
        for j in range(i, size):
            penalty = 0.0
            for k in range(size):
                penalty += gram[i, k] * gram[j, k]
            # An entry above the diagonal stands for its mirror image too.
            rate = 2 if i == j else 4
            step = _limited(rate * (error_gain * offset[i] * offset[j] + penalty_gain * penalty))
            for k in range(j, size):
                roots[field, k - i, i] -= step * roots[field, k - j, j]


@compiled
def _limited(step: float) -> float:
    return min(max(step, -_MAX_METRIC_STEP), _MAX_METRIC_STEP)


@compiled
def _consider_projection(
    fields: Fields, field: int, rules: Rules, activation: float, error: float, last_part: float
) -> None:
    """Add a projection if the last one has lowered the leave-one-out error enough."""
    statistics = fields.statistics[field]
    if statistics["projection_count"] == fields.projections.shape[1]:
        return
    keep = statistics["forgetting"]
    weight = keep * statistics["trial_weight"] + activation
    with_last = keep * statistics["error_with_last"] + activation * error**2
    without_last = keep * statistics["error_without_last"] + activation * (error + last_part) ** 2
    if weight > _SETTLED_WEIGHT and with_last < rules.projection_ratio * without_last:
        statistics["projection_count"] += 1
        weight = with_last = without_last = 0.0
    statistics["trial_weight"] = weight
    statistics["error_with_last"], statistics["error_without_last"] = with_last, without_last


@compiled
def _log_determinant(fields: Fields, field: int) -> float:
    total = 0.0
    for i in range(fields.roots.shape[2]):
        total += np.log(fields.roots[field, 0, i])
    return total


@compiled
def _add_field(fields: Fields, rules: Rules, point: Floats, output: float) -> None:
    """Start a field that has seen this one sample. Unused room is all zeros."""
    field = fields.used[0]
    fields.used[0] += 1
    for i in range(len(point)):
        fields.centres[field, i] = fields.mean_inputs[field, i] = point[i]
        fields.roots[field, 0, i] = 1.0
    statistics = fields.statistics[field]
    statistics["weight"] = statistics["mean_error"] = 1.0
    statistics["mean_output"] = output
    statistics["forgetting"] = rules.initial_forgetting
    statistics["projection_count"] = min(2, fields.projections.shape[1])
