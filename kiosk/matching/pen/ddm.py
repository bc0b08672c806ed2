"""Directional difference matching: is each moment within what this person's references allow?"""

import numpy as np

from kiosk.matching.pen.alignment import Path
from kiosk.matching.pen.compiled import Table, kernel

# Differences are averaged as logarithms, so that one slip does not outweigh a whole good stroke.
FLOOR = 0.02
# A tolerance is this many standard deviations: about the range of five references.
DEVIATIONS = 1.2
# With few references it leans on an ordinary person's deviation, as on a tenth of one more.
PRIOR, PRIOR_WEIGHT = 0.15, 0.1


class Tolerance:
    """What the references do at each moment of one of them."""

    def __init__(self, table: Table, contact: Table) -> None:
        self._contact, self._count = contact, 1
        self._sums = np.zeros((2, *table.shape), np.float32)
        _include(self._sums, table)

    def widen(self, table: Table, path: Path, side: int) -> None:
        _include(self._sums, carried(table, path, side))
        self._count += 1

    def excesses(self, query: Table, path: Path) -> Table:
        """For each moment of the reference. The query is the path's second side."""
        return beyond(self._sums, self._count, carried(query, path, 1))

    def excess(self, query: Table, path: Path) -> float:
        return _typical(self.excesses(query, path), self._contact)


@kernel
def differences(
    first: Table, second: Table, touch_first: Table, touch_second: Table, path: Path
) -> tuple[float, float, Table]:
    """The path's whole cost; and on the pad, its typical cost and each column's mean cost."""
    columns = first.shape[1]
    each = np.zeros(columns, np.float32)
    whole, logs, weights = 0.0, 0.0, 0.0
    for step in range(len(path)):
        i, j = path[step, 0], path[step, 1]
        weight, cost = touch_first[i] * touch_second[j] + np.float32(1e-6), np.float32(0)
        for k in range(columns):
            difference = abs(first[i, k] - second[j, k])
            cost += difference
            each[k] += weight * difference
        whole += cost / columns
        logs += weight * np.log(np.float32(cost / columns + FLOOR))
        weights += weight
    for k in range(columns):
        each[k] /= weights
    return whole, float(np.exp(logs / weights)), each


@kernel
def carried(table: Table, path: Path, side: int) -> Table:
    """The table on that side of the path, averaged onto the moments of the other side."""
    result = np.zeros((path[-1, 1 - side] + 1, table.shape[1]), np.float32)
    met = 0
    for step in range(len(path)):
        source, target = path[step, side], path[step, 1 - side]
        met = met + 1 if step > 0 and target == path[step - 1, 1 - side] else 1
        share = np.float32(1 / met)
        for k in range(table.shape[1]):
            result[target, k] += (table[source, k] - result[target, k]) * share
    return result


@kernel
def _include(sums: Table, table: Table) -> None:
    for i in range(table.shape[0]):
        for k in range(table.shape[1]):
            sums[0, i, k] += table[i, k]
            sums[1, i, k] += table[i, k] ** 2


@kernel
def beyond(sums: Table, count: int, table: Table) -> Table:
    """At each moment, by how much the columns lie outside their tolerances, on average."""
    result = np.empty(len(table), np.float32)
    share, widening = np.float32(1 / count), np.float32(DEVIATIONS**2 / (count - 1 + PRIOR_WEIGHT))
    for i in range(len(table)):
        outside = np.float32(0)
        for k in range(table.shape[1]):
            mean = sums[0, i, k] * share
            scatter = sums[1, i, k] - sums[0, i, k] * mean + np.float32(PRIOR_WEIGHT * PRIOR**2)
            outside += max(abs(table[i, k] - mean) - np.sqrt(scatter * widening), np.float32(0))
        result[i] = outside / table.shape[1]
    return result


@kernel
def _typical(costs: Table, contact: Table) -> float:
    logs, weights = 0.0, 0.0
    for i in range(len(costs)):
        logs += (contact[i] + 1e-6) * np.log(costs[i] + np.float32(FLOOR))
        weights += contact[i] + 1e-6
    return float(np.exp(logs / weights))
