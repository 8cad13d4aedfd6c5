"""The graph-fused lasso over tasks and classes, and its proximal step by ADMM.

Values are R × C × D. Each of the D features is a separate problem on the same graph, whose nodes
are the (task, class) pairs. With E that graph's incidence matrix, the penalty is Σ cost·|E s|.
"""

import numpy as np

from headwise.arrays import Floats, Ints
from headwise.compiled import compiled

# ADMM's residual as a share of FISTA's step. Near 1, momentum amplifies the error without end.
_PRECISION = 0.2
_MAX_ITERATIONS = 50
_OVER_RELAXATION = 1.7


class FusedLasso:
    """Minimises ½‖s − v‖² + step·penalty(s) for a sequence of nearby v, each from the last.

    ADMM splits z = E s, with a scaled dual u. Only z + u is stored: u is that sum clipped to
    each edge's threshold, and z is what the clipping cut off.
    """

    def __init__(
        self,
        task_costs: Floats,
        class_costs: Floats,
        step: float,
        start: Floats,
        multipliers: Floats | None = None,
    ) -> None:
        self._ends, self._costs = _product_edges(task_costs, class_costs)
        self._step = step
        mean_degree = self._ends.size / (len(task_costs) * len(class_costs))
        self._rho = 2 / max(mean_degree, 1.0)  # Keeps ρE′E about as large as I.
        self._thresholds = self._costs * step / self._rho

        # E′E is a Kronecker sum, so in the tasks' eigenbasis I + ρE′E falls into C × C blocks.
        from scipy.sparse.csgraph import laplacian  # which a node never needs

        spectrum, self._task_basis = np.linalg.eigh(laplacian((task_costs > 0).astype(float)))
        self._block_inverses = np.linalg.inv(
            (1 + self._rho * spectrum)[:, None, None] * np.eye(len(class_costs))
            + self._rho * laplacian((class_costs > 0).astype(float))
        )

        nodes = _by_node(start)
        self._split = nodes[self._ends[:, 0]] - nodes[self._ends[:, 1]]
        if multipliers is not None and multipliers.shape == self._split.shape:
            self._split += multipliers * self._thresholds[:, None]
        self._pull = np.zeros_like(start)
        self._advance(start, relaxation=0.0)

    def solve(self, target: Floats, origin: Floats) -> Floats:
        """The proximal point of `target`, precise in proportion to its distance from `origin`."""
        for _ in range(_MAX_ITERATIONS):
            values = self._solve_linear(target + self._rho * self._pull)
            residual = self._advance(values, _OVER_RELAXATION)
            if residual <= _PRECISION * np.linalg.norm(values - origin):
                break
        return values

    def penalty(self, values: Floats) -> float:
        return _penalty(_by_node(values), self._ends, self._costs)

    def multipliers(self) -> Floats:
        """Each edge's dual as a share of its cost, in [−1, 1], to start a similar problem."""
        return np.clip(self._split / self._thresholds[:, None], -1.0, 1.0)

    def minorant(self) -> Floats:
        """A slope g with g·s ≤ penalty(s) for every s, which is tight at the solution."""
        slope = np.zeros_like(self._pull)
        _gather_duals(self._split, self._ends, self._thresholds, _by_node(slope))
        return slope * (self._rho / self._step)

    def fuse(self, values: Floats) -> Floats:
        """Make values exactly equal wherever z is zero; ADMM gets there only in the limit."""
        fused = np.empty_like(values)
        _average_fused(_by_node(values), self._split, self._ends, self._thresholds, _by_node(fused))
        return fused

    def _solve_linear(self, right_side: Floats) -> Floats:
        shape, tasks = right_side.shape, len(right_side)
        rotated = (self._task_basis.T @ right_side.reshape(tasks, -1)).reshape(shape)
        solved = self._block_inverses @ rotated
        return (self._task_basis @ solved.reshape(tasks, -1)).reshape(shape)

    def _advance(self, values: Floats, relaxation: float) -> float:
        return _advance_edges(
            _by_node(values),
            self._split,
            self._ends,
            self._thresholds,
            relaxation,
            _by_node(self._pull),
        )


def _by_node(values: Floats) -> Floats:
    return values.reshape(-1, values.shape[-1])


def _product_edges(task_costs: Floats, class_costs: Floats) -> tuple[Ints, Floats]:
    """Both nodes and the cost of every edge, each edge once."""
    costs = np.kron(task_costs, np.eye(len(class_costs)))
    costs += np.kron(np.eye(len(task_costs)), class_costs)
    ends = np.ascontiguousarray(np.argwhere(np.triu(costs, 1)))
    return ends, costs[ends[:, 0], ends[:, 1]]


@compiled
def _advance_edges(
    values: Floats, split: Floats, ends: Ints, thresholds: Floats, relaxation: float, pull: Floats
) -> float:
    """Soft thresholding and the dual update in one pass.

    Leaves E′(z − u) in `pull`, and returns ‖E s − z‖ for the z it found.
    """
    pull[:] = 0.0
    squared_residual = 0.0
    for edge in range(len(ends)):
        first, second, limit = ends[edge, 0], ends[edge, 1], thresholds[edge]
        for feature in range(values.shape[1]):
            total = split[edge, feature]
            shrunk = total - min(max(total, -limit), limit)
            residual = values[first, feature] - values[second, feature] - shrunk
            squared_residual += residual * residual
            total += relaxation * residual
            split[edge, feature] = total
            force = total - 2.0 * min(max(total, -limit), limit)
            pull[first, feature] += force
            pull[second, feature] -= force
    return np.sqrt(squared_residual)


@compiled
def _gather_duals(split: Floats, ends: Ints, thresholds: Floats, gathered: Floats) -> None:
    """Add E′u to `gathered`."""
    for edge in range(len(ends)):
        first, second, limit = ends[edge, 0], ends[edge, 1], thresholds[edge]
        for feature in range(split.shape[1]):
            dual = min(max(split[edge, feature], -limit), limit)
            gathered[first, feature] += dual
            gathered[second, feature] -= dual


@compiled
def _penalty(values: Floats, ends: Ints, costs: Floats) -> float:
    total = 0.0
    for edge in range(len(ends)):
        first, second = ends[edge, 0], ends[edge, 1]
        distance = 0.0
        for feature in range(values.shape[1]):
            distance += abs(values[first, feature] - values[second, feature])
        total += costs[edge] * distance
    return total


@compiled
def _average_fused(
    values: Floats, split: Floats, ends: Ints, thresholds: Floats, fused: Floats
) -> None:
    """Per feature, give each group of nodes that fused edges connect its mean (union-find)."""
    nodes = len(values)
    parents = np.empty(nodes, np.intp)
    sums, sizes = np.empty(nodes), np.empty(nodes)
    for feature in range(values.shape[1]):
        for node in range(nodes):
            parents[node], sums[node], sizes[node] = node, values[node, feature], 1.0
        for edge in range(len(ends)):
            if abs(split[edge, feature]) <= thresholds[edge]:
                first, second = _root(parents, ends[edge, 0]), _root(parents, ends[edge, 1])
                if first != second:
                    parents[second] = first
                    sums[first] += sums[second]
                    sizes[first] += sizes[second]
        for node in range(nodes):
            root = _root(parents, node)
            fused[node, feature] = sums[root] / sizes[root]


@compiled
def _root(parents: Ints, node: int) -> int:
    while parents[node] != node:
        parents[node] = parents[parents[node]]
        node = parents[node]
    return node
