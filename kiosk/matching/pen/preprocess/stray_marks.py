"""Ink that is no part of the signature: reports that land far off, taps and full stops.

Distances are shares of the signature's radius, because some sources give no scale.
"""

import numpy as np
from numpy.typing import NDArray

from kiosk.ink.signature import Floats
from kiosk.matching.pen.compiled import Indices, kernel

# A stroke that spans less than this is a dot. Before and after the signature, a tap may skid too.
DOT, OUTER_DOT = 0.05, 0.15
# A spike leaves the line by this much, beyond what the pen's speed explains.
SPIKE = 0.1
LONGEST_SPIKE = 2  # reports


@kernel
def clean(inked: Indices, x: Floats, y: Floats) -> tuple[Indices, float, NDArray[np.bool_]]:
    """Mend the spikes in place. Gives the strokes' bounds, the radius and the rows to keep."""
    bounds = _stroke_bounds(inked)
    _mend_spikes(x, y, bounds, _radius(x, y, bounds))
    radius = _radius(x, y, bounds)  # A spike would have inflated the first.
    return bounds, radius, _outside_dots(x, y, bounds, radius)


@kernel
def _stroke_bounds(inked: Indices) -> Indices:
    """Where each stroke starts among the inked rows, and last the number of those rows."""
    bounds, count = np.empty(len(inked) + 1, np.intp), 0
    for i in range(len(inked) + 1):
        if i == 0 or i == len(inked) or inked[i] > inked[i - 1] + 1:
            bounds[count] = i
            count += 1
    return bounds[:count]


@kernel
def _radius(x: Floats, y: Floats, bounds: Indices) -> float:
    """The root mean square distance of the drawn line from its centre."""
    length, across, down, squares = 1e-30, 0.0, 0.0, 0.0
    for stroke in range(len(bounds) - 1):
        for i in range(bounds[stroke] + 1, bounds[stroke + 1]):
            step, dx, dy = _apart(x, y, i - 1, i), x[i] - x[0], y[i] - y[0]
            length += step
            across += step * dx
            down += step * dy
            squares += step * (dx * dx + dy * dy)
    return float(np.sqrt(max(squares / length - (across**2 + down**2) / length**2, 0.0)))


@kernel
def _mend_spikes(x: Floats, y: Floats, bounds: Indices, radius: float) -> None:
    """Put reports that jump away and straight back onto the line again, in place."""
    for stroke in range(len(bounds) - 1):
        first, last = bounds[stroke], bounds[stroke + 1] - 1
        for start in range(first, last - 1):
            away = _apart(x, y, start, start + 1)
            if away < SPIKE * radius:
                continue
            for end in range(start + 2, min(start + 1 + LONGEST_SPIKE, last) + 1):
                detour = (away + _apart(x, y, end - 1, end) - _apart(x, y, start, end)) / 2
                before = _apart(x, y, max(start - 1, first), start)
                after = _apart(x, y, end, min(end + 1, last))
                if detour > 1.5 * max(before, after) + SPIKE * radius:
                    for i in range(start + 1, end):
                        share = (i - start) / (end - start)
                        x[i] = x[start] + share * (x[end] - x[start])
                        y[i] = y[start] + share * (y[end] - y[start])
                    break
        if last - first > 2:
            for tip, inwards in ((first, 1), (last, -1)):
                near, far = tip + inwards, tip + 2 * inwards
                if _apart(x, y, tip, near) > 3 * (_apart(x, y, near, far) + SPIKE * radius):
                    x[tip], y[tip] = 2 * x[near] - x[far], 2 * y[near] - y[far]


@kernel
def _outside_dots(x: Floats, y: Floats, bounds: Indices, radius: float) -> NDArray[np.bool_]:
    """True for the rows to keep. People add, omit and reorder dots from one day to the next."""
    spans = np.zeros(len(bounds) - 1)
    first_line, last_line = len(spans), -1
    for stroke in range(len(spans)):
        for i in range(bounds[stroke], bounds[stroke + 1]):
            spans[stroke] = max(spans[stroke], _apart(x, y, bounds[stroke], i))
            if spans[stroke] >= OUTER_DOT * radius:
                first_line, last_line = min(first_line, stroke), stroke
                break
    keep = np.zeros(len(x), np.bool_)
    for stroke in range(first_line, last_line + 1):
        keep[bounds[stroke] : bounds[stroke + 1]] = spans[stroke] >= DOT * radius
    return keep


@kernel
def _apart(x: Floats, y: Floats, i: int, j: int) -> float:
    return float(np.sqrt((x[i] - x[j]) ** 2 + (y[i] - y[j]) ** 2))
