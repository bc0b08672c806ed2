"""One person's references aligned with each other, and a query measured against them."""

from collections.abc import Sequence
from typing import NamedTuple

from kiosk.matching.pen.features import Alignment, Features
from kiosk.matching.pen.matchers import MATCHERS
from kiosk.matching.pen.matchers.matcher import Measures
from kiosk.matching.pen.preprocess.resampling import Curve

# No hand repeats itself below this local cost. A copy would make the person look too steady.
COPY = 0.35


class Comparison(NamedTuple):
    query: Features
    alignments: list[Alignment]
    measures: Measures


class References:
    """The enrolled curves and then the learnt ones, without copies, with pressure or without.

    All are rotated to lie like the enrolled one of median duration. `left_out` is an index.
    """

    def __init__(
        self,
        enrolled: Sequence[Curve],
        learned: Sequence[Curve],
        with_pressure: bool,
        left_out: int | None = None,
    ) -> None:
        self.with_pressure = with_pressure
        anchor = median_place(enrolled, left_out)
        self._anchor = Features(enrolled[anchor], with_pressure, None)
        self.features: list[Features] = []
        self.places: list[int] = []
        """Where each of `features` stood among the curves given."""
        self.pairs: dict[tuple[int, int], Alignment] = {}
        for place, curve in enumerate((*enrolled, *learned)):
            if place != left_out:
                self._add(self._anchor if place == anchor else self._features(curve), place)
        self.enrolled = sum(place < len(enrolled) for place in self.places)
        self.matchers = {
            name: matcher(self.features, self.pairs, self.enrolled)
            for name, matcher in MATCHERS.items()
        }

    def compare(self, curve: Curve) -> Comparison:
        query = self._features(curve)
        alignments = [Alignment(reference, query) for reference in self.features]
        measures = {"constant": 1.0}
        for matcher in self.matchers.values():
            measures |= matcher.measure(query, alignments)
        return Comparison(query, alignments, measures)

    def _features(self, curve: Curve) -> Features:
        return Features(curve, self.with_pressure, self._anchor)

    def _add(self, new: Features, place: int) -> None:
        alignments = [Alignment(old, new) for old in self.features]
        if not is_copy(alignments):
            self.pairs |= {(old, len(alignments)): it for old, it in enumerate(alignments)}
            self.features.append(new)
            self.places.append(place)


def is_copy(alignments: Sequence[Alignment]) -> bool:
    return any(alignment.local_cost < COPY for alignment in alignments)


def median_place(curves: Sequence[Curve], left_out: int | None = None) -> int:
    """The place of the curve of median duration, which does not depend on their order."""
    places = [place for place in range(len(curves)) if place != left_out]
    return sorted(places, key=lambda place: curves[place].trace.t[-1])[len(places) // 2]
