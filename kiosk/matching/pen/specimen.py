"""All that the three matchers need of one signature, and how far apart two of them are."""

from typing import NamedTuple

import numpy as np

from kiosk.matching.pen import alignment, ddm, euler, log_gabor
from kiosk.matching.pen.compiled import Table
from kiosk.matching.pen.curve import Curve
from kiosk.matching.pen.drawing import centred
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
        self.detail = log_gabor.detail(self.motion.second, self.contact)


class Distances(NamedTuple):
    warping: float
    """The alignment's whole cost for each moment of the reference, so that a slow forger pays."""
    moments: float
    """The typical cost of a moment on the pad."""
    picture_phase: float
    movement_phase: float
    pressure_phase: float
    topology: float


class Meeting:
    """Two specimens, aligned."""

    def __init__(self, first: Specimen, second: Specimen) -> None:
        rough = alignment.rough_path(first.outline, second.outline)
        self.path = alignment.exact_path(first.table, second.table, rough)
        along = first.contact, second.contact, self.path
        self._cost, self.moments, self.columns = ddm.differences(first.table, second.table, *along)
        self._others = (
            _apart(first.picture_code, second.picture_code),
            *log_gabor.path_distances(first.path_code, second.path_code, *along),
            _apart(first.euler_code, second.euler_code),
        )

    def distances(self, reference: Specimen) -> Distances:
        """As seen from one of the two."""
        return Distances(self._cost / len(reference.table), self.moments, *self._others)


def _apart(first: Table, second: Table) -> float:
    return float(np.abs(first - second).sum()) / len(first)
