"""All that the three matchers need of one signature, and how far apart two of them are."""

from typing import NamedTuple

import numpy as np

from kiosk.matching.pen import alignment, ddm, euler, log_gabor
from kiosk.matching.pen.compiled import Table, kernel
from kiosk.matching.pen.curve import Curve
from kiosk.matching.pen.drawing import centred
from kiosk.matching.pen.spectrum import detail
from kiosk.matching.pen.time_functions import Motion
from kiosk.matching.pen.turning import turn


class Specimen:
    """A signature turned to lie like `anchor`, which is one of the person's references."""

    def __init__(self, curve: Curve, with_pressure: bool, anchor: "Specimen | None") -> None:
        self.curve, self.motion = curve, Motion(curve, with_pressure)
        self.contact, angle = self.motion.contact, 1 + 0j
        self.table = self.motion.time_functions()
        if anchor:
            rough = alignment.rough_path(anchor.outline, alignment.outline(self.table))
            angle = turn(anchor.motion.first, self.motion.first, rough, alignment.STRIDE)
            self.table = self.motion.time_functions(angle)
        self.outline: Table = alignment.outline(self.table)
        ink = centred(curve.rows, angle)
        self.picture_code = log_gabor.picture_code(ink)
        self.path_code = log_gabor.path_code(self.table)
        self.euler_code = euler.code(ink, self.table, self.contact)
        self.detail = detail(curve)


class Distances(NamedTuple):
    warping: float
    topology: float
    picture_phase: float
    movement_phase: float
    pressure_phase: float


class Meeting:
    """Two specimens, aligned. The first is the reference."""

    def __init__(self, first: Specimen, second: Specimen) -> None:
        self._first, self._second = first, second
        self.path = alignment.exact_path(first.table, second.table, first.outline, second.outline)
        self._touching, typical, whole = ddm.along(
            first.table, second.table, first.contact, second.contact, self.path
        )
        self.warping = whole / len(first.table)
        """The whole cost for each moment of the reference, so that a slow forger pays."""
        self.moments = typical
        """The typical cost of a moment on the pad."""
        self.topology = _apart(first.euler_code, second.euler_code)

    def distances(self) -> Distances:
        first, second = self._first, self._second
        movement, pressure = log_gabor.path_distances(
            first.path_code, second.path_code, self.path, self._touching
        )
        picture = _apart(first.picture_code, second.picture_code)
        return Distances(self.warping, self.topology, picture, movement, pressure)

    def columns(self) -> Table:
        """How far apart each time function is on the pad."""
        tables = self._first.table, self._second.table
        return alignment.column_costs(*tables, self.path, self._touching)


@kernel
def _apart(first: Table, second: Table) -> float:
    total = np.float32(0)
    for i in range(len(first)):
        total += abs(first[i] - second[i])
    return float(total / len(first))
