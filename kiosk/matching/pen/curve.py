"""A signature on an even clock, smoothed, with its lifts bridged."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from kiosk.ink.lowpass import gaussian
from kiosk.ink.signature import Floats, Signature
from kiosk.matching.pen.clock import repaired
from kiosk.matching.pen.compiled import Table, kernel
from kiosk.matching.pen.filters import filtered

STEP = 0.01
MIN_SAMPLES, MAX_SAMPLES = 12, 3000
OVERSAMPLING = 2
SMOOTHING = gaussian(0.6 * OVERSAMPLING).astype(np.float32)


@dataclass(frozen=True, eq=False)
class Curve:
    """Place, size and the tablet's pressure curve are gone: they differ from pad to pad."""

    rows: Table
    """x, y, pressure as its rank within the signature, and contact from 0 to 1."""
    has_pressure: bool
    duration: float
    touching: float
    """Seconds on the pad."""
    strokes: int


def prepare(signature: Signature, step: float = STEP) -> Curve:
    inked = signature.down.nonzero()[0]
    t, x, y = signature.t[inked], signature.x[inked], signature.y[inked]
    clock, touching, strokes = repaired(t, x, y, inked)
    pressure = np.zeros(len(inked)) if signature.pressure is None else signature.pressure[inked]
    order = pressure.argsort()
    # Not rounded at a half, where stamps in whole milliseconds would often tie.
    count = min(max(int(clock[-1] / step + 1.53), MIN_SAMPLES), MAX_SAMPLES)
    fine = _resampled(clock, inked, x, y, _ranks(pressure, order), (count - 1) * OVERSAMPLING + 1)
    return Curve(
        rows=filtered(fine, SMOOTHING, OVERSAMPLING),
        has_pressure=signature.has_pressure,
        duration=max(float(t[-1] - t[0]), touching),
        touching=touching,
        strokes=strokes,
    )


@kernel
def _ranks(values: Floats, order: NDArray[np.intp]) -> Floats:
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
    clock: Floats, inked: NDArray[np.intp], x: Floats, y: Floats, pressure: Floats, count: int
) -> Table:
    """A cubic through the samples of each stroke. A bridge starts and ends at rest."""
    last, size = len(clock) - 1, 1e-30
    for i in range(last):
        size = max(size, abs(x[i + 1] - x[0]), abs(y[i + 1] - y[0]))
    rows, i = np.empty((4, count), np.float32), 0
    for n in range(count):
        now = clock[last] * n / (count - 1)
        while i < last - 1 and clock[i + 1] < now:
            i += 1
        span, contact = clock[i + 1] - clock[i], inked[i + 1] == inked[i] + 1
        before = i - 1 if i > 0 and inked[i - 1] == inked[i] - 1 else i
        after = i + 2 if i + 1 < last and inked[i + 2] == inked[i + 1] + 1 else i + 1
        u = (now - clock[i]) / span
        ease = u * u * (3 - 2 * u)
        leave = contact * u * (1 - u) ** 2 * span / (clock[i + 1] - clock[before])
        arrive = contact * u * u * (u - 1) * span / (clock[after] - clock[i])
        rows[0, n] = (_cubic(x, before, i, after, leave, ease, arrive) - x[0]) / size
        rows[1, n] = (_cubic(y, before, i, after, leave, ease, arrive) - y[0]) / size
        rows[2, n] = _cubic(pressure, before, i, after, leave, ease, arrive) * contact
        rows[3, n] = contact
    return rows


@kernel
def _cubic(
    v: Floats, before: int, i: int, after: int, leave: float, ease: float, arrive: float
) -> float:
    bend = leave * (v[i + 1] - v[before]) + arrive * (v[after] - v[i])
    value: float = v[i] + ease * (v[i + 1] - v[i]) + bend
    return value
