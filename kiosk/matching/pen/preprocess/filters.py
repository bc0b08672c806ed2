"""Filtering functions of time, without delay."""

import numpy as np

from kiosk.matching.pen.compiled import Table, kernel

SLOPE = np.array([-0.5, 0, 0.5], np.float32)


@kernel
def filtered(rows: Table, taps: Table, every: int) -> Table:
    """Filter each row with an odd number of taps, and keep one sample in `every`."""
    length, reach = rows.shape[1], len(taps) // 2
    result = np.empty((len(rows), (length - 1) // every + 1), np.float32)
    padded, total = np.empty(length + 2 * reach, np.float32), np.empty(length, np.float32)
    for row in range(len(rows)):
        for i in range(reach):
            padded[i], padded[np.uintp(reach + length + i)] = rows[row, 0], rows[row, -1]
        for i in range(length):
            padded[np.uintp(reach + i)] = rows[row, i]
        for i in range(length):
            total[i] = taps[0] * padded[i]
        for tap in range(1, len(taps), 2):  # Two taps in a pass halve the passes over `total`.
            one, two = taps[tap], taps[tap + 1]
            for i in range(length):
                total[i] += one * padded[np.uintp(i + tap)] + two * padded[np.uintp(i + tap + 1)]
        for i in range(result.shape[1]):
            result[row, i] = total[np.uintp(i * every)]
    return result
