"""The ink as it lies on the pad, for the matchers that look at the picture."""

import numpy as np

from kiosk.matching.pen.compiled import Table, kernel


@kernel
def centred(rows: Table, turn: complex) -> Table:
    """x, y and the length of ink at each point, placed by the ink's moments and not by its box."""
    count = rows.shape[1]
    ink = np.empty((3, count), np.float32)
    for i in range(count):
        place, last = complex(rows[0, i], rows[1, i]) * turn, max(i - 1, 0)
        step = np.sqrt((rows[0, i] - rows[0, last]) ** 2 + (rows[1, i] - rows[1, last]) ** 2)
        ink[0, i], ink[1, i], ink[2, i] = place.real, place.imag, step * rows[3, i] + 1e-9
    for axis in range(2):
        length = mean = square = 0.0
        for i in range(count):
            length += ink[2, i]
            mean += ink[2, i] * ink[axis, i]
        for i in range(count):
            ink[axis, i] -= mean / length
            square += ink[2, i] * ink[axis, i] ** 2
        for i in range(count):
            ink[axis, i] /= np.sqrt(square / length) + 1e-6
    return ink
