"""What the pen does at each moment, in units of its own variation within the signature."""

import numpy as np

from kiosk.ink.lowpass import gaussian
from kiosk.matching.pen.compiled import Table, kernel
from kiosk.matching.pen.curve import Curve
from kiosk.matching.pen.filters import SLOPE, filtered

COLUMNS = 16
X, Y, COSINE, SINE, VX, VY = range(6)
SPEED, SPEED_CHANGE, AX, AY, ACCELERATION, CENTRIPETAL = range(6, 12)
PRESSURE, PRESSURE_CHANGE, PRESSURE_ACCENT, PRESSURE_BEND = range(12, COLUMNS)
SHAPE, RHYTHM, FORCE = slice(X, SPEED), slice(SPEED, PRESSURE), slice(PRESSURE, COLUMNS)

_TREND = gaussian(15).astype(np.float32)


class Motion:
    """A curve with its derivatives, from which time functions are made at any angle."""

    def __init__(self, curve: Curve, with_pressure: bool) -> None:
        self.rows, self.contact = curve.rows, curve.rows[3]
        if not with_pressure:
            self.rows = self.rows * np.array([[1], [1], [0], [1]], np.float32)
        self.first = filtered(self.rows[:3], SLOPE, 1)
        self.second = filtered(self.first, SLOPE, 1)
        self._trend = filtered(self.rows[2:3], _TREND, 1)[0]

    def time_functions(self, turn: complex = 1 + 0j) -> Table:
        """Without pressure, its columns are zero."""
        return _functions(self.rows, self.first, self.second, self._trend, turn)


@kernel
def _functions(rows: Table, first: Table, second: Table, trend: Table, turn: complex) -> Table:
    count = rows.shape[1]
    table, crawl = np.empty((count, COLUMNS), np.float32), 1e-12
    for i in range(count):
        table[i, SPEED] = np.sqrt(first[0, i] ** 2 + first[1, i] ** 2)
        crawl += 0.05 * table[i, SPEED] / count  # below this, direction is mostly noise
    for i in range(count):
        place = complex(rows[0, i], rows[1, i]) * turn
        velocity = complex(first[0, i], first[1, i]) * turn
        push = complex(second[0, i], second[1, i]) * turn
        heading = velocity * (1 / (table[i, SPEED] + crawl))
        felt = push * heading.conjugate()
        table[i, X], table[i, Y] = place.real, place.imag
        table[i, COSINE], table[i, SINE] = heading.real, heading.imag
        table[i, VX], table[i, VY] = velocity.real, velocity.imag
        table[i, AX], table[i, AY] = push.real, push.imag
        table[i, SPEED_CHANGE], table[i, CENTRIPETAL] = felt.real, felt.imag
        table[i, ACCELERATION] = np.sqrt(push.real**2 + push.imag**2)
        table[i, PRESSURE], table[i, PRESSURE_ACCENT] = rows[2, i], rows[2, i] - trend[i]
        table[i, PRESSURE_CHANGE], table[i, PRESSURE_BEND] = first[2, i], second[2, i]
    _standardise(table, rows[3])
    return table


@kernel
def _standardise(table: Table, contact: Table) -> None:
    """By the moments on the pad: a bridge is invented, and its speed says little."""
    count, columns = table.shape
    mean, scale = np.zeros(columns, np.float32), np.zeros(columns, np.float32)
    total = np.float32(1e-6)
    for i in range(count):
        total += contact[i]
        for k in range(columns):
            mean[k] += contact[i] * table[i, k]
    for k in range(columns):
        mean[k] /= total
    for i in range(count):
        for k in range(columns):
            scale[k] += contact[i] * (table[i, k] - mean[k]) ** 2
    for k in range(columns):
        scale[k] = 1 / (np.sqrt(scale[k] / total) + 1e-7)
    for i in range(count):
        for k in range(columns):
            table[i, k] = (table[i, k] - mean[k]) * scale[k]
