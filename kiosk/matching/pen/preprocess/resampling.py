"""A trace at even steps of time, smoothed, with its lifts bridged."""

from math import sqrt
from typing import NamedTuple

import numpy as np

from kiosk.ink.lowpass import gaussian
from kiosk.ink.signature import Floats
from kiosk.matching.pen.compiled import Indices, Table, kernel
from kiosk.matching.pen.preprocess.filters import filtered
from kiosk.matching.pen.preprocess.trace import Trace

# The number of samples grows with the root of the duration: 200 for two seconds, 400 for eight.
# So a change of pace shows only half as much, and slow writers are compared at a coarser step.
SAMPLES_IN_ONE_SECOND = 141
MIN_SAMPLES, MAX_SAMPLES = 12, 3000
OVERSAMPLING = 2
SMOOTHING = gaussian(0.4 * OVERSAMPLING).astype(np.float32)


class Curve(NamedTuple):
    """A resampled trace, without what differs from pad to pad: place, size and pressure curve."""

    rows: Table
    """x, y, pressure as its rank within the signature, and contact from 0 to 1."""
    trace: Trace
    full_count: float
    """How many samples it would have at a coarseness of 1."""


def resample(trace: Trace, coarseness: float = 1.0) -> Curve:
    pressure = np.zeros(len(trace.t)) if trace.pressure is None else trace.pressure
    ranks = _ranks(pressure, pressure.argsort())
    full_count = max(SAMPLES_IN_ONE_SECOND * sqrt(trace.t[-1]), MIN_SAMPLES)
    count = round(full_count / coarseness)
    steps = (min(max(count, MIN_SAMPLES), MAX_SAMPLES) - 1) * OVERSAMPLING
    fine = _resampled(trace.t, trace.rows, trace.x, trace.y, ranks, steps + 1)
    return Curve(filtered(fine, SMOOTHING, OVERSAMPLING), trace, full_count)


@kernel
def _ranks(values: Floats, order: Indices) -> Floats:
    """From 0 to 1. Equal values share the middle of their ranks."""
    ranks, start = np.empty(len(values)), 0
    for end in range(1, len(values) + 1):
        if end == len(values) or values[order[end]] > values[order[start]]:
            for i in range(start, end):
                ranks[order[i]] = (start + end) / (2 * len(values))
            start = end
    return ranks


@kernel
def _resampled(
    clock: Floats, rows: Indices, x: Floats, y: Floats, pressure: Floats, count: int
) -> Table:
    """The rows of a Curve at `count` even times, by cubic Hermite interpolation.

    A lift is bridged by a straight move that starts and ends at rest.
    """
    last, size = len(clock) - 1, 1e-30
    for i in range(last):
        size = max(size, abs(x[i + 1] - x[0]), abs(y[i + 1] - y[0]))
    table, i = np.empty((4, count), np.float32), 0
    for n in range(count):
        now = clock[last] * n / (count - 1)
        while i < last - 1 and clock[i + 1] < now:
            i += 1
        span, contact = clock[i + 1] - clock[i], rows[i + 1] == rows[i] + 1
        before = i - 1 if i > 0 and rows[i - 1] == rows[i] - 1 else i
        after = i + 2 if i + 1 < last and rows[i + 2] == rows[i + 1] + 1 else i + 1
        u = (now - clock[i]) / span
        ease = u * u * (3 - 2 * u)
        leave = contact * u * (1 - u) ** 2 * span / (clock[i + 1] - clock[before])
        arrive = contact * u * u * (u - 1) * span / (clock[after] - clock[i])
        table[0, n] = (_cubic(x, before, i, after, leave, ease, arrive) - x[0]) / size
        table[1, n] = (_cubic(y, before, i, after, leave, ease, arrive) - y[0]) / size
        table[2, n] = _cubic(pressure, before, i, after, leave, ease, arrive) * contact
        table[3, n] = contact
    return table


@kernel
def _cubic(
    v: Floats, before: int, i: int, after: int, leave: float, ease: float, arrive: float
) -> float:
    bend = leave * (v[i + 1] - v[before]) + arrive * (v[after] - v[i])
    value: float = v[i] + ease * (v[i + 1] - v[i]) + bend
    return value
