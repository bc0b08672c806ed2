"""The Euler matcher: how many separate pieces of stroke lie behind a line that sweeps the ink.

The line comes from each of DIRECTIONS sides, and the pieces are counted at LEVELS stops.
"""

from collections.abc import Sequence
from math import log
from statistics import fmean
from typing import ClassVar

import numpy as np

from kiosk.matching.pen.compiled import Table, kernel
from kiosk.matching.pen.features import Alignment, Features, mean_differences
from kiosk.matching.pen.matchers.matcher import TINY, Measures, Names, Pairs, nearness
from kiosk.matching.pen.preprocess.time_functions import AX, AY

DIRECTIONS, LEVELS = 8, 24
REACH = 3.0  # standard deviations either side of the centre
_TURNS = np.arange(DIRECTIONS) / DIRECTIONS
_NORMALS = (np.exp(2j * np.pi * _TURNS) * LEVELS / (2 * REACH)).astype(np.complex64)
# The distance between two signatures of a usual person.
_USUAL = 0.25
# The references' own distances are believed only in part, since there are few of them.
_ALLOWANCE = 0.6


class Euler:
    DISTANCES: ClassVar[Names] = ("topology",)
    CONTEXT: ClassVar[Names] = ()

    def __init__(self, references: Sequence[Features], pairs: Pairs, enrolled: int) -> None:
        self._codes = codes = np.array([code(it.ink, it.table, it.contact) for it in references])
        distances = [mean_differences(codes, own).tolist() for own in codes]
        own = [distances[i][j] for i, j in pairs if j < enrolled]
        self._own = log(fmean(own or [_USUAL]) + TINY)

    def measure(self, query: Features, alignments: Sequence[Alignment]) -> Measures:
        distances = mean_differences(self._codes, code(query.ink, query.table, query.contact))
        return {"topology": nearness(distances.tolist()) - _ALLOWANCE * self._own}


def code(ink: Table, table: Table, contact: Table) -> Table:
    """The Euler numbers of the ink, and of the figure that the acceleration draws."""
    return _swept(ink, table, AX, AY, contact)


@kernel
def _swept(ink: Table, table: Table, ax: int, ay: int, contact: Table) -> Table:
    numbers = np.zeros((2, DIRECTIONS, LEVELS), np.float32)
    _sweep(ink[0], ink[1], contact, numbers[0])
    _sweep(table[:, ax].copy(), table[:, ay].copy(), contact, numbers[1])
    return numbers.ravel()


@kernel
def _sweep(x: Table, y: Table, contact: Table, numbers: Table) -> None:
    """Count the points minus the segments behind the line, at each level of each direction.

    That is the Euler number of the pen's trace, in which a crossing joins nothing. The counts are
    then divided by their mean.
    """
    levels, total = np.full((DIRECTIONS, len(x) + 1), LEVELS, np.uint32), 0.0
    for direction in range(DIRECTIONS):
        across, along = _NORMALS[direction].real, _NORMALS[direction].imag
        for i in range(len(x)):
            place = x[i] * across + y[i] * along + np.float32(LEVELS / 2)
            inside = np.int32(min(max(place, np.float32(0)), np.float32(LEVELS - 1)))
            levels[direction, i + 1] = inside if contact[i] > 0.5 else np.int32(LEVELS)
    # A point adds one, and the segment to it takes one away once both its ends are passed.
    changes = np.zeros((DIRECTIONS, LEVELS + 1), np.int32)
    for i in range(len(x)):
        for direction in range(DIRECTIONS):
            changes[direction, levels[direction, i + 1]] += 1
            changes[direction, max(levels[direction, i], levels[direction, i + 1])] -= 1
    for direction in range(DIRECTIONS):
        number = 0
        for level in range(LEVELS):
            number += changes[direction, level]
            numbers[direction, level] = number
            total += number
    scale = np.float32(1 / (1 + total / numbers.size))
    for direction in range(DIRECTIONS):
        for level in range(LEVELS):
            numbers[direction, level] *= scale
