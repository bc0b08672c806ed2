"""Directional difference matching: is each moment within what this person's references allow?"""

import numpy as np
from numpy.typing import NDArray

from kiosk.matching.pen.alignment import Path
from kiosk.matching.pen.compiled import Table, kernel

# Costs are averaged as logarithms, so that one slip does not outweigh a whole good stroke.
FLOOR = 0.02
# A tolerance is this many standard deviations: about the range of five references.
DEVIATIONS = 1.2
# With few references it leans on an ordinary person's deviation, as on a tenth of one more.
PRIOR, PRIOR_WEIGHT = 0.15, 0.1


class Tolerance:
    """What the references do at each moment of one of them."""

    def __init__(self, table: Table, contact: Table) -> None:
        self._contact = contact
        self._sums, self._squares, self._count = table.copy(), table * table, 1

    def widen(self, table: Table, path: Path, side: int) -> None:
        """Take in another reference, which is on that side of the path."""
        _include(self._sums, self._squares, table, path, side)
        self._count += 1

    def excesses(self, query: Table, path: Path) -> tuple[Table, float]:
        """How far outside the query lies at each moment, and typically on the pad.

        It is on the path's second side.
        """
        return _beyond(self._sums, self._squares, self._count, self._contact, query, path)


@kernel
def along(
    first: Table, second: Table, touch_first: Table, touch_second: Table, path: Path
) -> tuple[Table, float, float]:
    """How far both pens are on the pad at each step, the typical cost there, and the whole cost."""
    costs, touching = np.empty(len(path), np.float32), np.empty(len(path), np.float32)
    whole = 0.0  # numba's sum() would load SciPy at every start
    for step in range(len(path)):
        i, j, cost = path[step, 0], path[step, 1], np.float32(0)
        for k in range(first.shape[1]):
            cost += abs(first[i, k] - second[j, k])
        costs[step], touching[step] = cost / first.shape[1], touch_first[i] * touch_second[j]
        whole += costs[step]
    return touching, _typical(costs, touching), whole


@kernel
def meets(path: Path, side: int) -> NDArray[np.uint32]:
    """For each row on the other side of the path, the middle one of those it meets on `side`."""
    rows, others = path[:, side], path[:, 1 - side]
    met, start = np.empty(others[-1] + 1, np.uint32), 0
    for step in range(len(path)):
        start = start if others[step] == others[max(step - 1, 0)] else step
        met[others[step]] = rows[np.uintp(start + step) >> 1]
    return met


@kernel
def _typical(costs: Table, weights: Table) -> float:
    """A weighted geometric mean."""
    logs, total = 0.0, 0.0
    for i in range(len(costs)):
        logs += (weights[i] + 1e-6) * np.log(costs[i] + np.float32(FLOOR))
        total += weights[i] + 1e-6
    return float(np.exp(logs / total))


@kernel
def _include(sums: Table, squares: Table, table: Table, path: Path, side: int) -> None:
    for i, j in enumerate(meets(path, side)):
        for k in range(table.shape[1]):
            sums[i, k] += table[j, k]
        for k in range(table.shape[1]):
            squares[i, k] += table[j, k] ** 2


@kernel
def _beyond(
    sums: Table, squares: Table, count: int, contact: Table, table: Table, path: Path
) -> tuple[Table, float]:
    met = meets(path, 1)
    excesses = np.empty(len(met), np.float32)
    share, widening = np.float32(1 / count), np.float32(DEVIATIONS**2 / (count - 1 + PRIOR_WEIGHT))
    for i, j in enumerate(met):
        outside = np.float32(0)
        for k in range(table.shape[1]):
            mean = sums[i, k] * share
            scatter = squares[i, k] - sums[i, k] * mean + np.float32(PRIOR_WEIGHT * PRIOR**2)
            outside += max(abs(table[j, k] - mean) - np.sqrt(scatter * widening), np.float32(0))
        excesses[i] = outside / table.shape[1]
    return excesses, _typical(excesses, contact)
