"""The sixteen functions of time that DTW compares: a table with a row for each sample.

Each column is standardised within its signature.
"""

import numpy as np

from kiosk.ink.lowpass import gaussian
from kiosk.matching.pen.compiled import Table, kernel
from kiosk.matching.pen.preprocess.filters import SLOPE, filtered
from kiosk.matching.pen.preprocess.resampling import Curve

COLUMNS = 16
X, Y, COSINE, SINE, VX, VY = range(6)
SPEED, TANGENTIAL, AX, AY, ACCELERATION, NORMAL = range(6, 12)
PRESSURE, PRESSURE_CHANGE, PRESSURE_ACCENT, PRESSURE_BEND = range(12, COLUMNS)
SHAPE, RHYTHM, FORCE = slice(X, SPEED), slice(SPEED, PRESSURE), slice(PRESSURE, COLUMNS)

_TREND = gaussian(15).astype(np.float32)


class Motion:
    """A curve with its derivatives, from which time functions are made at any angle."""

    def __init__(self, curve: Curve, with_pressure: bool) -> None:
        self.rows, self.contact = curve.rows, curve.rows[3]
        if not with_pressure:
            self.rows = self.rows * np.array([[1], [1], [0], [1]], np.float32)
        channels = self.rows[:3]
        self.first = filtered(channels, SLOPE, 1)
        self.second = filtered(self.first, SLOPE, 1)
        self._trend = filtered(channels, _TREND, 1)

    def time_functions(self, rotation: complex = 1 + 0j) -> Table:
        """Without pressure, the four pressure columns are zero."""
        return _functions(self.rows, self.first, self.second, self._trend, rotation)


@kernel
def _functions(rows: Table, first: Table, second: Table, trend: Table, rotation: complex) -> Table:
    count = rows.shape[1]
    table, minimum_speed = np.empty((count, COLUMNS), np.float32), 1e-12
    for i in range(count):
        table[i, SPEED] = np.sqrt(first[0, i] ** 2 + first[1, i] ** 2)
        minimum_speed += 0.05 * table[i, SPEED] / count  # Below it, the heading is mostly noise.
    for i in range(count):
        # The place is taken from its moving average, so that the spacing of letters may vary.
        place = complex(rows[0, i] - trend[0, i], rows[1, i] - trend[1, i]) * rotation
        velocity = complex(first[0, i], first[1, i]) * rotation
        acceleration = complex(second[0, i], second[1, i]) * rotation
        heading = velocity * (1 / (table[i, SPEED] + minimum_speed))
        relative = acceleration * heading.conjugate()
        table[i, X], table[i, Y] = place.real, place.imag
        table[i, COSINE], table[i, SINE] = heading.real, heading.imag
        table[i, VX], table[i, VY] = velocity.real, velocity.imag
        table[i, AX], table[i, AY] = acceleration.real, acceleration.imag
        table[i, TANGENTIAL], table[i, NORMAL] = relative.real, relative.imag
        table[i, ACCELERATION] = np.sqrt(acceleration.real**2 + acceleration.imag**2)
        table[i, PRESSURE], table[i, PRESSURE_ACCENT] = rows[2, i], rows[2, i] - trend[2, i]
        table[i, PRESSURE_CHANGE], table[i, PRESSURE_BEND] = first[2, i], second[2, i]
    _standardise(table, rows[3])
    return table


@kernel
def _standardise(table: Table, contact: Table) -> None:
    """Only pen-down samples set the mean and the scale, because a bridge's speed is invented."""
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
