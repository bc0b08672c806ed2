"""Dynamic time warping."""

import numpy as np
from numba import njit
from numpy.typing import NDArray


@njit(cache=True, nogil=True, fastmath=True)
def align(
    reference: NDArray[np.float32], query: NDArray[np.float32]
) -> tuple[float, NDArray[np.intp]]:
    """The cost for each reference point, and the reference point that each query point meets."""
    n, m, width = len(query), len(reference), query.shape[1]
    total = np.full((n + 1, m + 1), 1e30, np.float32)
    total[0, 0] = 0
    for i in range(n):
        for j in range(m):
            cost = np.float32(0)
            for k in range(width):
                cost += abs(query[i, k] - reference[j, k])
            aside = min(total[i, j + 1], total[i + 1, j]) + 0.2
            total[i + 1, j + 1] = cost / width + min(total[i, j], aside)
    met = np.zeros(n, np.intp)
    i, j = n, m
    while i > 0 and j > 0:
        met[i - 1] = j - 1
        if total[i - 1, j - 1] <= min(total[i - 1, j], total[i, j - 1]) + 0.2:
            i, j = i - 1, j - 1
        elif total[i - 1, j] < total[i, j - 1]:
            i -= 1
        else:
            j -= 1
    return float(total[n, m] / m), met
