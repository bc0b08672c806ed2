"""Dynamic time warping: roughly at first, then exactly within a band around the rough path."""

import numpy as np
from numpy.typing import NDArray

from kiosk.matching.pen.compiled import Table, kernel

Path = NDArray[np.uint32]
"""Two columns: a row of the first table, and the row of the second that it meets."""

STRIDE = 4
MARGIN = 4
_FAR = np.float32(1e30)


@kernel
def outline(table: Table) -> Table:
    """The table at a fraction of its rate."""
    rough = np.zeros(((len(table) - 1) // STRIDE + 1, table.shape[1]), np.float32)
    for i in range(len(rough) * STRIDE):
        for k in range(table.shape[1]):
            rough[i // STRIDE, k] += table[min(i, len(table) - 1), k]
    return rough


def rough_path(first: Table, second: Table) -> Path:
    """The best of all paths between two outlines."""
    band = np.empty((2, len(first)), np.intp)
    band[0], band[1] = 0, len(second)
    return _cheapest(first, second, band)


def exact_path(first: Table, second: Table, rough: Path) -> Path:
    """The best path between two tables near the path between their outlines."""
    return _cheapest(first, second, _band(rough, len(first), len(second)))


@kernel
def _band(rough: Path, rows: int, columns: int) -> NDArray[np.intp]:
    """For each row, where its columns start and stop."""
    band = np.zeros((2, rows), np.intp)
    for step in range(len(rough)):
        row, column = rough[step, 0] * STRIDE, rough[step, 1] * STRIDE
        for i in range(max(row - MARGIN, 0), min(row + STRIDE + MARGIN, rows)):
            if band[1, i] == 0:
                band[0, i] = max(column - MARGIN, 0)
            band[1, i] = min(column + STRIDE + MARGIN, columns)
    return band


@kernel
def _cheapest(first: Table, second: Table, band: NDArray[np.intp]) -> Path:
    starts, stops = band[0], band[1]
    origins, cells = np.empty(len(first), np.intp), 0
    for i in range(len(first)):
        origins[i] = cells - starts[i]
        cells += stops[i] - starts[i]
    totals = np.empty(cells, np.float32)
    above = np.full(len(second) + 1, _FAR)  # the totals of the last row, moved one to the right
    above[0] = 0
    # Unsigned indices spare numba its test for negative ones, which would stop it vectorising.
    for i in range(len(first)):
        left, corner = _FAR, above[starts[i]]
        above[starts[i]] = _FAR
        for j in range(starts[i], stops[i]):
            cost = np.float32(0)
            for k in range(first.shape[1]):
                cost += abs(first[i, k] - second[np.uintp(j), k])
            up = above[np.uintp(j + 1)]
            left, corner = cost + min(left, min(up, corner)), up
            above[np.uintp(j + 1)] = totals[np.uintp(origins[i] + j)] = left

    path = np.zeros((len(first) + len(second), 2), np.uint32)
    i, j, step = len(first) - 1, len(second) - 1, len(path) - 1
    while i > 0 or j > 0:
        path[step, 0], path[step, 1] = i, j
        left = totals[origins[i] + j - 1] if j > starts[i] else _FAR
        up = totals[origins[i - 1] + j] if i > 0 and j < stops[i - 1] else _FAR
        inside = i > 0 and starts[i - 1] < j <= stops[i - 1]
        corner = totals[origins[i - 1] + j - 1] if inside else _FAR
        if i == 0 or (j > 0 and left < min(up, corner)):
            j -= 1
        elif j == 0 or up < corner:
            i -= 1
        else:
            i, j = i - 1, j - 1
        step -= 1
    return path[step:]
