"""The Euler matcher: the topology of the ink that a line has swept over, from every side."""

import numpy as np

from kiosk.matching.pen.compiled import Table, kernel
from kiosk.matching.pen.time_functions import AX, AY

DIRECTIONS, LEVELS = 16, 24
REACH = 3.0  # standard deviations either side of the centre


def code(ink: Table, table: Table, contact: Table) -> Table:
    """Of the ink, and of the figure that its acceleration draws, which a forger cannot see."""
    pushes = np.ascontiguousarray(table[:, AX : AY + 1].T)
    return np.concatenate((transform(ink, contact), transform(pushes, contact)))


@kernel
def transform(ink: Table, contact: Table) -> Table:
    """Points less segments behind the line, at each level of each sweep, over their mean.

    That is the Euler number of the pen's trace, in which a crossing joins nothing.
    """
    numbers = np.zeros(DIRECTIONS * LEVELS, np.float32)
    total = 0.0
    for direction in range(DIRECTIONS):
        angle = 2 * np.pi * direction / DIRECTIONS
        across, along = np.float32(np.cos(angle)), np.float32(np.sin(angle))
        sweep, last = numbers[direction * LEVELS : (direction + 1) * LEVELS], LEVELS
        for i in range(len(contact)):
            level = LEVELS
            if contact[i] > 0.5:
                height = (ink[0, i] * across + ink[1, i] * along + REACH) * (LEVELS / (2 * REACH))
                level = int(min(max(height, 0.0), LEVELS - 1.0))
            # A point adds one; the segment to it takes one away once both its ends are passed.
            if level < last:
                sweep[level] += 1
                if last < LEVELS:
                    sweep[last] -= 1
            last = level
        for level in range(1, LEVELS):
            sweep[level] += sweep[level - 1]
            total += sweep[level]
    for i in range(len(numbers)):
        numbers[i] /= 1 + total / len(numbers)
    return numbers
