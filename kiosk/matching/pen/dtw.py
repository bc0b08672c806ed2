"""Dynamic time warping (DTW): roughly at first, then exactly in a band around the rough path."""

import numpy as np
from numpy.typing import NDArray

from kiosk.matching.pen.compiled import Indices, Table, kernel

WarpingPath = NDArray[np.uint32]
"""Two columns: a row of the first table, and the row of the second that it is matched with."""

COLUMNS = 16  # of every table
STRIDE = 4
MARGIN = 2
# The share of a signature by which the path may run ahead of an even pace, or behind it.
STRAY = 0.3
_FAR = np.float32(1e30)


@kernel
def outline(table: Table) -> Table:
    """A coarse copy of the table, in which every STRIDE rows are added into one."""
    rough = np.zeros(((len(table) - 1) // STRIDE + 1, table.shape[1]), np.float32)
    for i in range(len(rough) * STRIDE):
        for k in range(table.shape[1]):
            rough[i // STRIDE, k] += table[min(i, len(table) - 1), k]
    return rough


@kernel
def rough_path(first: Table, second: Table) -> WarpingPath:
    """The best path between two outlines."""
    band = np.empty((2, len(first)), np.intp)
    for i in range(len(first)):
        band[0, i] = max(int((i / len(first) - STRAY) * len(second)), 0)
        band[1, i] = min(int(((i + 1) / len(first) + STRAY) * len(second)) + 1, len(second))
    return _cheapest(first, second, band)


@kernel
def exact_path(
    first: Table, second: Table, outline_first: Table, outline_second: Table
) -> WarpingPath:
    """The best path between two tables near the path between their outlines."""
    rough = rough_path(outline_first, outline_second)
    lefts, rights = np.empty(len(rough), np.intp), np.empty(len(rough), np.intp)
    for step in range(len(rough)):
        lefts[rough[-1 - step, 0]], rights[rough[step, 0]] = rough[-1 - step, 1], rough[step, 1]
    band = np.empty((2, len(first)), np.intp)
    for i in range(len(first)):
        earlier, later = max(i - MARGIN, 0) // STRIDE, min(i + MARGIN, len(first) - 1) // STRIDE
        band[0, i] = max(lefts[earlier] * STRIDE - MARGIN, 0)
        band[1, i] = min((rights[later] + 1) * STRIDE + MARGIN, len(second))
    return _cheapest(first, second, band)


@kernel
def _cheapest(first: Table, second: Table, band: Indices) -> WarpingPath:
    """Plain DTW, in which row i of `first` may meet rows `band[0, i]` to `band[1, i] - 1`."""
    starts, stops = band[0], band[1]
    origins, cells = np.empty(len(first), np.intp), 0
    for i in range(len(first)):
        origins[i] = cells - starts[i]
        cells += stops[i] - starts[i]
    totals = np.empty(cells, np.float32)
    above = np.full(len(second) + 1, _FAR)  # The previous row's totals, one place to the right.
    above[0] = 0
    # This is COLUMNS. Given the plain number, the compiler would add the columns one by one.
    columns = first.shape[1] & COLUMNS
    # Unsigned indices spare numba its test for negative ones, which would stop it vectorising.
    for i in range(len(first)):
        left, corner, origin = _FAR, above[starts[i]], origins[i]
        above[starts[i]] = _FAR
        for j in range(starts[i], stops[i]):
            cost = np.float32(0)
            for k in range(columns):
                cost += abs(first[i, k] - second[np.uintp(j), k])
            up = above[np.uintp(j + 1)]
            left, corner = cost + min(left, min(up, corner)), up
            above[np.uintp(j + 1)] = totals[np.uintp(origin + j)] = left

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
