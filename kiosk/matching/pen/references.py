"""How one person's references vary, and the measures of a query against them."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import log, tanh

import numpy as np

from kiosk.ink.signature import Floats
from kiosk.matching.pen import ddm
from kiosk.matching.pen.curve import Curve
from kiosk.matching.pen.specimen import Distances, Meeting, Specimen

Measures = dict[str, float]

# No hand repeats itself this closely. A copy would make the person look steadier than they are.
COPY = 0.07
# Between two signatures of an ordinary person. It stands in when there is only one.
USUAL = Distances(0.4, 0.25, 0.3, 0.3, 0.15, 0.2)
TINY = 0.01


@dataclass(frozen=True, eq=False)
class Comparison:
    query: Specimen
    meetings: list[Meeting]
    measures: Measures
    """What the calibration weighs."""


class References:
    """The enrolled curves and then the learnt ones, less any copies, on one set of channels."""

    def __init__(
        self, enrolled: Sequence[Curve], learned: Sequence[Curve], with_pressure: bool
    ) -> None:
        self.with_pressure = with_pressure
        middle = sorted(enrolled, key=lambda curve: curve.duration)[len(enrolled) // 2]
        self._anchor = Specimen(middle, with_pressure, None)
        self.specimens: list[Specimen] = []
        self.places: list[int] = []
        """Where each specimen stood among the curves given."""
        self.meetings: dict[tuple[int, int], Meeting] = {}
        self.tolerances: list[ddm.Tolerance] = []
        for place, curve in enumerate((*enrolled, *learned)):
            self._add(self._anchor if curve is middle else self._specimen(curve), place)
        self.enrolled = sum(place < len(enrolled) for place in self.places)
        self.learned = len(self.places) - self.enrolled
        self._own = self._own_measures()
        self._detail = sum(specimen.detail for specimen in self.specimens) / len(self.specimens)
        self._pauses = sum(_pauses(it.curve) for it in self.specimens) / len(self.specimens)

    def compare(self, curve: Curve) -> Comparison:
        query = self._specimen(curve)
        meetings = [Meeting(reference, query) for reference in self.specimens]
        each = np.array(list(map(Meeting.distances, meetings, self.specimens)))
        excess = sum(
            tolerance.excess(query.table, meeting.path)
            for tolerance, meeting in zip(self.tolerances, meetings, strict=True)
        )
        measures = _logs("", (each.min(axis=0) + each.mean(axis=0)) / 2) | self._own
        measures["excess"] = log(excess / len(meetings))
        # One-sided and bounded: nobody gains by adding noise or by hurrying through the air.
        measures["lost_detail"] = max(tanh(1.5 * (self._detail - query.detail)), 0)
        measures["hesitation"] = max(tanh(1.5 * (_pauses(curve) - self._pauses)), 0)
        return Comparison(query, meetings, measures)

    def _specimen(self, curve: Curve) -> Specimen:
        return Specimen(curve, self.with_pressure, self._anchor)

    def _add(self, new: Specimen, place: int) -> None:
        meetings = [Meeting(old, new) for old in self.specimens]
        if any(meeting.moments < COPY for meeting in meetings):
            return
        tolerance = ddm.Tolerance(new.table, new.contact)
        for number, meeting in enumerate(meetings):
            self.meetings[number, len(meetings)] = meeting
            self.tolerances[number].widen(new.table, meeting.path, side=1)
            tolerance.widen(self.specimens[number].table, meeting.path, side=0)
        self.specimens.append(new)
        self.places.append(place)
        self.tolerances.append(tolerance)

    def _own_measures(self) -> Measures:
        between = [it.distances(self.specimens[i]) for (i, _), it in self.meetings.items()]
        spread = np.array(between or [USUAL]).mean(axis=0)
        return _logs("own_", spread) | {"fewness": 1 / len(self.specimens), "constant": 1.0}


def _logs(prefix: str, distances: Floats) -> Measures:
    pairs = zip(Distances._fields, distances.tolist(), strict=True)
    return {prefix + name: log(distance + TINY) for name, distance in pairs}


def _pauses(curve: Curve) -> float:
    return log(curve.duration - curve.touching + 0.2)
