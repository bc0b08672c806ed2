"""A clock that can be believed.

Most tablets sample evenly, and their stamps jitter, repeat and run backwards. Mice and touch
screens sample unevenly, and their stamps are true. Whichever makes a stroke smoother is right.
"""

import numpy as np
from numpy.typing import NDArray

from kiosk.ink.signature import Floats
from kiosk.matching.pen.compiled import kernel

SHORTEST_BRIDGE, LONGEST_BRIDGE = 0.02, 0.3
# Some devices say nothing while the hand rests, so a gap this long is no jitter.
REST = 0.0625
TICK = 1e-4


@kernel
def repaired(t: Floats, x: Floats, y: Floats, inked: NDArray[np.intp]) -> tuple[Floats, float, int]:
    """New stamps for the rows with ink, the seconds on the pad, and the number of strokes.

    A lift lasts half as long as it did, within limits.
    """
    clock = np.zeros(len(t))
    start, touching, strokes = 0, 0.0, 1
    for end in range(len(t)):
        last = end == len(t) - 1
        lifts = not last and inked[end + 1] > inked[end] + 1
        gap = 0.0 if last else t[end + 1] - t[end]
        if not (last or lifts or (gap > REST and (end == start or t[end] > t[end - 1]))):
            continue
        even = max((t[end] - t[start]) / max(end - start, 1), TICK)
        true = _stamps_are_true(t, x, y, start, end, even)
        for i in range(start, end):
            clock[i + 1] = clock[i] + (max(t[i + 1] - t[i], TICK) if true else even)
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
def _stamps_are_true(t: Floats, x: Floats, y: Floats, start: int, end: int, even: float) -> bool:
    stamped, evened = 0.0, 0.0
    for i in range(start + 1, end):
        before, after = max(t[i] - t[i - 1], TICK), max(t[i + 1] - t[i], TICK)
        for v in (x, y):
            stamped += abs((v[i + 1] - v[i]) / after - (v[i] - v[i - 1]) / before)
            evened += abs(v[i + 1] - 2 * v[i] + v[i - 1]) / even
    return stamped < 0.9 * evened
