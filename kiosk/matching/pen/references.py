"""How one person's references vary, and the measures of a query against them."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import log, tanh
from statistics import fmean

from kiosk.matching.pen import ddm
from kiosk.matching.pen.curve import Curve
from kiosk.matching.pen.specimen import Distances, Meeting, Specimen

Measures = dict[str, float]

# Between two signatures of an ordinary person: the cost of a moment, with pressure and without.
ORDINARY = {True: 0.33, False: 0.22}
ORDINARY_TOPOLOGY = 0.25
# No hand comes this near itself. A copy would make the person look steadier than they are.
COPY = 0.35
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
        self,
        enrolled: Sequence[Curve],
        learned: Sequence[Curve],
        with_pressure: bool,
        left_out: int | None = None,
    ) -> None:
        self.with_pressure, self.ordinary = with_pressure, ORDINARY[with_pressure]
        anchor = middle(enrolled, left_out)
        self._anchor = Specimen(enrolled[anchor], with_pressure, None)
        self.specimens: list[Specimen] = []
        self.places: list[int] = []
        """Where each specimen stood among the curves given."""
        self.meetings: dict[tuple[int, int], Meeting] = {}
        self.tolerances: list[ddm.Tolerance] = []
        for place, curve in enumerate((*enrolled, *learned)):
            if place != left_out:
                self._add(self._anchor if place == anchor else self._specimen(curve), place)
        self.enrolled = sum(place < len(enrolled) for place in self.places)
        self._own = self._own_measures()
        self._detail = fmean([specimen.detail for specimen in self.specimens])
        self._pauses = fmean([_pauses(specimen.curve) for specimen in self.specimens])

    def compare(self, curve: Curve) -> Comparison:
        query = self._specimen(curve)
        meetings = [Meeting(reference, query) for reference in self.specimens]
        measures, each = dict(self._own), [meeting.distances() for meeting in meetings]
        for name, distances in zip(Distances._fields, zip(*each, strict=True), strict=True):
            measures[name] = log((min(distances) + sum(distances) / len(each)) / 2 + TINY)
        excesses = [
            tolerance.excesses(query.table, meeting.path)[1]
            for tolerance, meeting in zip(self.tolerances, meetings, strict=True)
        ]
        measures["excess"] = log(fmean(excesses))
        # One-sided and bounded: nobody gains by adding noise or by hurrying through the air.
        measures["lost_detail"] = max(tanh(1.5 * (self._detail - query.detail)), 0)
        measures["hesitation"] = max(tanh(1.5 * (_pauses(curve) - self._pauses)), 0)
        return Comparison(query, meetings, measures)

    def is_copy(self, meetings: list[Meeting]) -> bool:
        return any(meeting.moments < COPY * self.ordinary for meeting in meetings)

    def _specimen(self, curve: Curve) -> Specimen:
        return Specimen(curve, self.with_pressure, self._anchor)

    def _add(self, new: Specimen, place: int) -> None:
        meetings = [Meeting(old, new) for old in self.specimens]
        if self.is_copy(meetings):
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
        between = self.meetings.values()
        return {
            "own_moments": log(fmean([it.moments for it in between] or [self.ordinary])),
            "own_topology": log(
                fmean([it.topology for it in between] or [ORDINARY_TOPOLOGY]) + TINY
            ),
            "fewness": 1 / len(self.specimens),
            "constant": 1.0,
        }


def middle(curves: Sequence[Curve], left_out: int | None = None) -> int:
    """The place of an ordinary curve, whatever their order: the one of median duration."""
    places = [place for place in range(len(curves)) if place != left_out]
    return sorted(places, key=lambda place: curves[place].duration)[len(places) // 2]


def _pauses(curve: Curve) -> float:
    return log(curve.duration - curve.touching + 0.2)
