"""Filtering functions of time, without delay."""

import numpy as np

from kiosk.matching.pen.compiled import Table, kernel


@kernel
def filtered(rows: Table, taps: Table, every: int) -> Table:
    """Each row under an odd number of taps, at every so many samples. The ends are held."""
    length, reach = rows.shape[1], len(taps) // 2
    result = np.empty((len(rows), (length - 1) // every + 1), np.float32)
    padded = np.empty(length + 2 * reach, np.float32)
    for row in range(len(rows)):
        for i in range(len(padded)):
            padded[i] = rows[row, min(max(i - reach, 0), length - 1)]
        for i in range(result.shape[1]):
            total = np.float32(0)
            for tap in range(len(taps)):
                total += taps[tap] * padded[np.uintp(i * every + tap)]
            result[row, i] = total
    return result
