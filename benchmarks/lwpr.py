"""LWPR on the cross function of its paper: accuracy, and time per sample on one thread.

Run it as `python benchmarks/lwpr.py`.
"""

import time
from collections.abc import Callable

import numpy as np
from scipy.stats import ortho_group
from threadpoolctl import threadpool_limits

from headwise.arrays import Floats
from headwise.learning.lwpr import Lwpr

SEEDS = range(5)
EARLY, LATE = 10_000, 50_000
SINGLE_CALLS = 2000
GRID = np.stack(np.meshgrid(*[np.linspace(-1, 1, 41)] * 2), axis=-1).reshape(-1, 2)


def cross(points: Floats) -> Floats:
    x, y = points.T
    return np.max([np.exp(-10 * x**2), np.exp(-50 * y**2), 1.25 * np.exp(-5 * (x**2 + y**2))], 0)


def microseconds_each(work: Callable[[], object], count: int) -> float:
    start = time.process_time()
    work()
    return (time.process_time() - start) / count * 1e6


def run(seed: int, size: int, metric: str) -> list[float]:
    """Learn the cross on a plane through `size` inputs, and return one row of the table."""
    rng = np.random.default_rng(seed)
    points = rng.uniform(-1, 1, (LATE, 2))
    outputs = cross(points) + rng.uniform(-0.05, 0.05, LATE)
    plane = np.eye(2) if size == 2 else ortho_group.rvs(size, random_state=seed)[:2]
    inputs, truth = points @ plane, cross(GRID)
    # A new field has D = 50·I at every size.
    model = Lwpr(np.ones(size), outputs.std(), radius=(50 * size) ** -0.5, metric=metric)

    def error() -> float:
        return float(np.mean((model.predict(GRID @ plane).mean[:, 0] - truth) ** 2) / truth.var())

    model.partial_fit(inputs[:EARLY], outputs[:EARLY])
    early_error = error()
    update = microseconds_each(
        lambda: model.partial_fit(inputs[EARLY:], outputs[EARLY:]), LATE - EARLY
    )
    return [
        early_error,
        error(),
        model.field_counts[0],
        update,
        microseconds_each(lambda: model.predict(inputs), LATE),
        microseconds_each(
            lambda: list(map(model.update, inputs[:SINGLE_CALLS], outputs)), SINGLE_CALLS
        ),
        microseconds_each(lambda: list(map(model.predict, inputs[:SINGLE_CALLS])), SINGLE_CALLS),
    ]


def main() -> None:
    print(f"Means of {len(SEEDS)} seeds; times in µs a sample.")
    print("inputs  metric    nMSE 10k  nMSE 50k  fields  bulk: update predict  one: update predict")
    row = "{:6}  {:8}  {:8.4f}  {:8.4f}  {:6.0f}  {:12.2f} {:7.2f}  {:11.1f} {:7.1f}"
    for size, metric in ((2, "diagonal"), (2, "full"), (10, "diagonal"), (50, "diagonal")):
        print(row.format(size, metric, *np.mean([run(seed, size, metric) for seed in SEEDS], 0)))


if __name__ == "__main__":
    with threadpool_limits(1):
        main()
