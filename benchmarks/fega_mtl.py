"""FEGA-MTL at the paper's size, its λ search, and cvxpy on the same objective, on one thread.

Run it as `python benchmarks/fega_mtl.py`. The data are simulated: four corner cameras each give
HOG-like features of the pan relative to their line of sight.
"""

import argparse
import time
from collections.abc import Callable
from typing import TypeVar

import cvxpy as cp
import numpy as np
from scipy import sparse
from scipy.ndimage import gaussian_filter1d
from threadpoolctl import threadpool_limits

from headwise.arrays import Floats
from headwise.learning.fega_mtl import FegaMtl
from headwise.learning.fega_search import Samples, accuracy, search_lambdas

Result = TypeVar("Result")

SIDE, CLASSES, BINS = 5, 8, 9
REGIONS = SIDE**2
CENTRES = (np.indices((SIDE, SIDE)).reshape(2, -1).T + 0.5) / SIDE
CAMERAS = np.array([[-0.1, -0.1], [1.1, -0.1], [1.1, 1.1], [-0.1, 1.1]])
HARMONICS = np.arange(1, 4)
NUISANCES = 40  # Patterns that span all views, as hair and light do.
NOISE = 3.0


def untrained(**settings: float) -> FegaMtl:
    """Regions are neighbours up to two cells apart, and classes form a ring."""
    cells = np.linalg.norm(CENTRES[:, None] - CENTRES, axis=2) * SIDE
    ring = np.roll(np.eye(CLASSES), 1, axis=0)
    return FegaMtl(np.exp(-cells) * (cells < 2.01), ring + ring.T, **settings)


def correlated_noise(rng: np.random.Generator, rows: int, size: int) -> Floats:
    noise = gaussian_filter1d(rng.normal(size=(rows, size)), 1.0, axis=1)
    return noise / noise.std()


def draw(per_class: int, seed: int, cells_per_view: int = 25) -> Samples:
    """`per_class` samples of each class in each region."""
    size = len(CAMERAS) * cells_per_view * BINS
    world = np.random.default_rng(0)
    patterns = correlated_noise(world, 2 * len(HARMONICS), size) / np.tile(HARMONICS, 2)[:, None]
    nuisances = correlated_noise(world, NUISANCES, size)
    nuisances /= 2 * np.sqrt(np.arange(1, NUISANCES + 1))[:, None]

    rng = np.random.default_rng([1, seed])
    regions, labels = np.divmod(np.repeat(np.arange(REGIONS * CLASSES), per_class), CLASSES)
    count = len(labels)
    places = CENTRES[regions] + rng.uniform(-0.5, 0.5, (count, 2)) / SIDE
    pans = (labels + rng.uniform(-0.5, 0.5, count)) * 2 * np.pi / CLASSES
    edges = correlated_noise(rng, count, size) + rng.normal(size=(count, NUISANCES)) @ nuisances
    edges *= NOISE
    for camera, view in zip(CAMERAS, np.split(np.arange(size), len(CAMERAS)), strict=True):
        sight = camera - places
        phases = np.outer(pans - np.arctan2(sight[:, 1], sight[:, 0]), HARMONICS)
        edges[:, view] += np.hstack([np.cos(phases), np.sin(phases)]) @ patterns[:, view]
    cells = np.logaddexp(0, edges).reshape(count, -1, BINS)
    cells /= np.linalg.norm(cells, axis=2, keepdims=True)
    return Samples(cells.reshape(count, size), labels, regions)


def incidence(graph: Floats) -> Floats:
    """One row per edge: its weight at one end, and minus that at the other."""
    first, second = np.nonzero(np.triu(graph))
    nodes = np.eye(len(graph))
    return graph[first, second, None] * (nodes[first] - nodes[second])


def solve_with_cvxpy(model: FegaMtl, samples: Samples, solver: str) -> float:
    """The objective at the weights that cvxpy finds."""
    features, labels, regions = (np.asarray(array) for array in samples[:3])
    settings = model.settings
    shared, own = (cp.Variable((REGIONS * CLASSES, features.shape[1])) for _ in range(2))
    edges = sparse.vstack(
        [
            settings.lambda_1 * sparse.kron(incidence(model.task_graph), np.eye(CLASSES)),
            settings.lambda_2 * sparse.kron(np.eye(REGIONS), incidence(model.class_graph)),
        ]
    ).tocsr()
    objective = settings.lambda_theta * cp.sum_squares(own)
    objective += settings.lambda_s * (cp.sum_squares(shared) + cp.sum(cp.abs(edges @ shared)))
    for region in range(REGIONS):
        rows, block = regions == region, slice(region * CLASSES, (region + 1) * CLASSES)
        errors = features[rows] @ (shared[block] + own[block]).T - np.eye(CLASSES)[labels[rows]]
        objective += cp.sum_squares(errors) / rows.sum()
    cp.Problem(cp.Minimize(objective)).solve(solver)
    return float(objective.value)


def timed(work: Callable[[], Result]) -> tuple[Result, float]:
    start = time.process_time()
    return work(), time.process_time() - start


def report_training() -> None:
    training, validation, test = draw(30, seed=0), draw(10, seed=1), draw(20, seed=2)
    model, seconds = timed(lambda: untrained().fit(*training))
    print(
        f"fit, {np.shape(training.features)}: {seconds:.2f} s, {model.solution.iterations} "
        f"iterations, gap {model.solution.gap:.0e}, accuracy {accuracy(model, test):.3f}"
    )
    features, regions = np.asarray(test.features)[:6], np.arange(6)
    _, seconds = timed(lambda: [model.predict(features, regions) for _ in range(10_000)])
    print(f"predict, 6 rows: {seconds * 100:.0f} µs")
    best, seconds = timed(
        lambda: search_lambdas(model, training, lambda tried: accuracy(tried, validation))
    )
    print(f"λ search: {seconds:.0f} s, accuracy {accuracy(best, test):.3f}, {best.settings}")


def report_cvxpy(cells_per_view: int, solver: str) -> None:
    samples = draw(5, seed=0, cells_per_view=cells_per_view)
    model, ours = timed(lambda: untrained().fit(*samples))
    optimum, theirs = timed(lambda: solve_with_cvxpy(model, samples, solver))
    print(
        f"cvxpy with {solver}, {np.shape(samples.features)}: {theirs:.1f} s against {ours:.3f} s "
        f"({theirs / ours:.0f}×); our objective is {model.objective / optimum - 1:+.0e} of its"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cvxpy-cells", type=int, default=1, help="per view; the paper has 25")
    parser.add_argument("--solvers", nargs="*", default=["CLARABEL", "OSQP", "SCS"])
    arguments = parser.parse_args()
    untrained().fit(*draw(1, seed=0, cells_per_view=1))  # Compile before timing.
    report_training()
    for solver in arguments.solvers:
        report_cvxpy(arguments.cvxpy_cells, solver)


if __name__ == "__main__":
    with threadpool_limits(1):
        main()
