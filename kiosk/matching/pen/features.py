"""What the three matchers need of one signature, and two signatures aligned in time."""

from functools import cached_property

import numpy as np

from kiosk.matching.pen import dtw, path_costs
from kiosk.matching.pen.compiled import Table, kernel
from kiosk.matching.pen.preprocess.resampling import Curve
from kiosk.matching.pen.preprocess.rotation import rotation
from kiosk.matching.pen.preprocess.time_functions import COLUMNS, Motion

# The local cost between two signatures of a usual person, with pressure and without.
USUAL_COST = {True: 0.33, False: 0.22}


class Features:
    """A signature rotated to lie like `anchor`, which is one of the person's references."""

    def __init__(self, curve: Curve, with_pressure: bool, anchor: "Features | None") -> None:
        self.curve, self.with_pressure = curve, with_pressure
        self.motion = Motion(curve, with_pressure)
        self.contact, angle = self.motion.contact, 1 + 0j
        self.table = self.motion.time_functions()
        if anchor:
            rough = dtw.rough_path(anchor.outline, dtw.outline(self.table))
            angle = rotation(anchor.motion.first, self.motion.first, rough, dtw.STRIDE)
            self.table = self.motion.time_functions(angle)
        self.outline: Table = dtw.outline(self.table)
        self.ink = _centred(curve.rows, angle)


class Alignment:
    """The DTW path between two signatures' time functions, and the costs along it."""

    def __init__(self, reference: Features, query: Features) -> None:
        self._reference, self._query = reference, query
        self.path = dtw.exact_path(reference.table, query.table, reference.outline, query.outline)
        self.stretch = 2 * len(self.path) / (len(reference.table) + len(query.table)) - 1
        """How much warping the alignment took: 0 if the two keep perfect step."""

    @cached_property
    def local_cost(self) -> float:
        """How far apart matched samples are: 1 between two signatures of a usual person."""
        return self.cost_of(slice(0, COLUMNS)) / USUAL_COST[self._reference.with_pressure]

    def cost_of(self, columns: slice) -> float:
        first, second, start, stop = self._reference, self._query, columns.start, columns.stop
        return path_costs.typical_cost(
            first.table, second.table, first.contact, second.contact, self.path, start, stop
        )

    def phase_distances(self, reference_code: Table, query_code: Table) -> tuple[float, float]:
        return path_costs.phase_distances(
            reference_code, query_code, self._reference.contact, self._query.contact, self.path
        )


@kernel
def mean_differences(codes: Table, code: Table) -> Table:
    """For each row of `codes`, its mean absolute difference from `code`."""
    differences = np.empty(len(codes), np.float32)
    for row in range(len(codes)):
        total = np.float32(0)
        for i in range(len(code)):
            total += abs(codes[row, i] - code[i])
        differences[row] = total / len(code)
    return differences


@kernel
def _centred(rows: Table, angle: complex) -> Table:
    """x, y and the length of ink at each sample, with x and y standardised along the ink."""
    count = rows.shape[1]
    ink = np.empty((3, count), np.float32)
    for i in range(count):
        place, last = complex(rows[0, i], rows[1, i]) * angle, max(i - 1, 0)
        step = np.sqrt((rows[0, i] - rows[0, last]) ** 2 + (rows[1, i] - rows[1, last]) ** 2)
        ink[0, i], ink[1, i], ink[2, i] = place.real, place.imag, step * rows[3, i] + 1e-9
    for axis in range(2):
        length = mean = square = 0.0
        for i in range(count):
            length += ink[2, i]
            mean += ink[2, i] * ink[axis, i]
        for i in range(count):
            ink[axis, i] -= mean / length
            square += ink[2, i] * ink[axis, i] ** 2
        for i in range(count):
            ink[axis, i] /= np.sqrt(square / length) + 1e-6
    return ink
