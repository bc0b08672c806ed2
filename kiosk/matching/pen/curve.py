"""A signature on an even clock, with its lifts bridged."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from kiosk.ink.lowpass import lowpass
from kiosk.ink.signature import Floats, Signature

RATE = 100.0
MAX_SAMPLES = 1500


@dataclass(frozen=True, eq=False)
class Curve:
    """Arrays of one length, in the units of the signature."""

    t: Floats
    x: Floats
    y: Floats
    down: NDArray[np.bool_]
    speed: Floats
    pressure: Floats | None


def prepare(signature: Signature) -> Curve:
    clocks = []
    now, last = 0.0, None
    for stroke in signature.strokes:
        t = signature.t[stroke]
        if last is not None:
            now += float(np.clip((t[0] - last) / 2, 0.02, 0.6))
        clocks.append(now + np.linspace(0, np.ptp(t), len(t)))
        now, last = clocks[-1][-1], t[-1]
    clock = np.concatenate(clocks)
    t = np.linspace(0, max(now, 0.1), int(np.clip(now * RATE, 10, MAX_SAMPLES)))
    x, y = (lowpass(np.interp(t, clock, v[signature.down]), 1) for v in (signature.x, signature.y))
    stroke_of = np.repeat(np.arange(len(clocks)), [len(c) for c in clocks])
    down = np.interp(t, clock, stroke_of) % 1 == 0
    pressure = None
    if signature.pressure is not None and np.ptp(signature.pressure[signature.down]) > 0:
        pressure = lowpass(np.interp(t, clock, signature.pressure[signature.down]) * down, 1)
    return Curve(t, x, y, down, np.hypot(np.gradient(x, t), np.gradient(y, t)), pressure)


def time_functions(curve: Curve, with_pressure: bool) -> NDArray[np.float32]:
    vx, vy = np.gradient(curve.x), np.gradient(curve.y)
    speed = np.hypot(vx, vy) + 1e-12
    rows = [curve.x, curve.y, vx, vy, speed, vx / speed, vy / speed, np.gradient(speed)]
    if with_pressure and curve.pressure is not None:
        rows += [curve.pressure, np.gradient(curve.pressure)]
    table = np.array(rows).T
    return ((table - table.mean(0)) / (table.std(0) + 1e-12)).astype(np.float32, order="C")
