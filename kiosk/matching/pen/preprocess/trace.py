"""The part of a signature that is judged.

What is dropped depends on the ink alone. Keeping whichever version scored best would give a forger
several tries in one.
"""

from typing import NamedTuple

import numpy as np

from kiosk.ink.signature import Floats, Signature, varies
from kiosk.matching.pen.compiled import Indices
from kiosk.matching.pen.preprocess.clock import repaired
from kiosk.matching.pen.preprocess.rests import drop_rests
from kiosk.matching.pen.preprocess.stray_marks import clean

FEWEST_ROWS = 4


class Trace(NamedTuple):
    """The pen-down samples without stray marks and rests, on a repaired clock."""

    t: Floats
    x: Floats
    y: Floats
    pressure: Floats | None
    rows: Indices
    """Goes up by one within a stroke, and by more across a lift."""
    touching: float
    """Seconds on the pad."""
    lifted: float
    """Seconds in the air between strokes."""
    strokes: int
    radius: float
    """The root mean square distance of the line from its centre."""


def trace_of(signature: Signature) -> Trace:
    inked = signature.down.nonzero()[0]
    t, x, y = signature.t[inked], signature.x[inked], signature.y[inked]
    bounds, radius, keep = clean(inked, x, y)
    drop_rests(t, x, y, bounds, radius, keep)
    rows = inked
    if FEWEST_ROWS <= len(kept := keep.nonzero()[0]) < len(inked):
        t, x, y, inked = t[kept], x[kept], y[kept], inked[kept]
        rows = inked - kept + np.arange(len(kept))
    clock, touching, lifted, strokes = repaired(t, x, y, rows)
    pressure = None if signature.pressure is None else signature.pressure[inked]
    if pressure is not None and not varies(pressure):
        pressure = None
    return Trace(clock, x, y, pressure, rows, touching, lifted, strokes, max(radius, 1e-30))
