"""The cheapest pairing of rows with columns. scipy's would cost every drone's node 20 MB."""

import numpy as np

from headwise.arrays import Floats, Ints
from headwise.compiled import compiled


def cheapest_pairs(costs: Floats) -> list[tuple[int, int]]:
    """As many pairs of row and column as the shorter side has. Costs must be finite."""
    if costs.shape[0] > costs.shape[1]:
        return [(row, column) for column, row in cheapest_pairs(np.ascontiguousarray(costs.T))]
    return [(row, column) for column, row in enumerate(_owners(costs).tolist()) if row >= 0]


@compiled
def _owners(costs: Floats) -> Ints:
    """Each column's row, or −1, by the Hungarian method: rows join along shortest paths."""
    rows, start = costs.shape  # each path starts at an extra column, which holds the new row
    row_price, column_price = np.zeros(rows), np.zeros(start + 1)
    owner, came_from = np.full(start + 1, -1), np.full(start + 1, -1)
    for new_row in range(rows):
        owner[start], column = new_row, start
        slack, is_reached = np.full(start + 1, np.inf), np.zeros(start + 1, np.bool_)
        while owner[column] >= 0:
            is_reached[column], row, nearest = True, owner[column], -1
            for other in range(start):
                if not is_reached[other]:
                    reduced = costs[row, other] - row_price[row] - column_price[other]
                    if reduced < slack[other]:
                        slack[other], came_from[other] = reduced, column
                    if nearest < 0 or slack[other] < slack[nearest]:
                        nearest = other
            step = slack[nearest]
            for other in range(start + 1):
                if is_reached[other]:
                    row_price[owner[other]] += step
                    column_price[other] -= step
                else:
                    slack[other] -= step
            column = nearest
        while column != start:
            owner[column] = owner[came_from[column]]
            column = came_from[column]
    return owner[:start]
