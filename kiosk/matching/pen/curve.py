"""A signature on an even clock, smoothed, with its lifts bridged."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from kiosk.ink.lowpass import gaussian
from kiosk.ink.signature import Floats, Signature
from kiosk.matching.pen.compiled import Table, kernel
from kiosk.matching.pen.filters import filtered

STEP = 0.01
MIN_SAMPLES, MAX_SAMPLES = 12, 3000
OVERSAMPLING = 4
SMOOTHING = gaussian(0.7 * OVERSAMPLING).astype(np.float32)
SHORTEST_BRIDGE, LONGEST_BRIDGE = 0.02, 0.3
# Mice and touch screens say nothing while the hand rests, so a gap this long is no jitter.
REST = 0.06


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


def has_pressure(signature: Signature) -> bool:
    """A constant is what a mouse or a web page gives for a channel that it lacks."""
    if signature.pressure is None:
        return False
    pressure = signature.pressure[signature.down]
    return bool(pressure.max() > pressure.min())


def prepare(signature: Signature, step: float = STEP) -> Curve:
    inked = signature.down.nonzero()[0]
    t = signature.t[inked]
    clock, touching, strokes = even_clock(t, inked)
    pressure = np.zeros(len(inked)) if signature.pressure is None else signature.pressure[inked]
    order = pressure.argsort()
    count = min(max(round(clock[-1] / step) + 1, MIN_SAMPLES), MAX_SAMPLES)
    x, y = signature.x[inked], signature.y[inked]
    fine = _resampled(clock, inked, x, y, _ranks(pressure, order), (count - 1) * OVERSAMPLING + 1)
    return Curve(
        rows=filtered(fine, SMOOTHING, OVERSAMPLING),
        has_pressure=bool(pressure[order[-1]] > pressure[order[0]]),
        duration=max(float(t[-1] - t[0]), touching),
        touching=touching,
        strokes=strokes,
    )


@kernel
def even_clock(t: Floats, inked: NDArray[np.intp]) -> tuple[Floats, float, int]:
    """New stamps for the rows with ink, the seconds on the pad, and the number of strokes.

    Real stamps jitter, repeat and run backwards, so only those at a lift or a rest are believed.
    """
    clock = np.zeros(len(t))
    start, touching, strokes = 0, 0.0, 1
    for end in range(len(t)):
        last = end == len(t) - 1
        lifts = not last and inked[end + 1] > inked[end] + 1
        gap = 0.0 if last else t[end + 1] - t[end]
        if not (last or lifts or (gap > REST and t[end] > t[max(end - 1, 0)] - 1e-9 * (end == 0))):
            continue
        for i in range(start, end):
            clock[i + 1] = clock[i] + max((t[end] - t[start]) / (end - start), 1e-4)
        touching += clock[end] - clock[start]
        if lifts:
            clock[end + 1] = clock[end] + min(max(gap / 2, SHORTEST_BRIDGE), LONGEST_BRIDGE)
            strokes += 1
        elif not last:
            clock[end + 1] = clock[end] + min(gap, LONGEST_BRIDGE)
            touching += gap
        start = end + 1
    return clock, touching, strokes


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
        for row, v in enumerate((x, y, pressure)):
            value = v[i] + ease * (v[i + 1] - v[i])
            value += leave * (v[i + 1] - v[before]) + arrive * (v[after] - v[i])
            rows[row, n] = (value - v[0]) / size if row < 2 else value * contact
        rows[3, n] = contact
    return rows
