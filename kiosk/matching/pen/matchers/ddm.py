"""Directional difference matching (DDM): is each sample within what the references allow there?"""

from collections.abc import Sequence
from math import dist, log, sqrt
from statistics import fmean
from typing import ClassVar

from kiosk.matching.pen.compiled import Table
from kiosk.matching.pen.features import Alignment, Features
from kiosk.matching.pen.matchers.matcher import Measures, Names, Pairs, nearness, one_sided
from kiosk.matching.pen.matchers.tolerances import tolerances
from kiosk.matching.pen.path_costs import excesses_beyond, typical_excess
from kiosk.matching.pen.preprocess.trace import Trace

# The owner's time on the pad varies by this much, as a logarithm, from one day to the next.
FREE_PACE = 0.2
# References that differ by more than this local cost earn no further allowance.
_LOOSEST = 1.6
# The standard deviation of the log of size, or of mean pressure, within one sitting.
_USUAL_VARIETY = 0.06


class Ddm:
    DISTANCES: ClassVar[Names] = ("excess", "pace", "hesitation", "stretch")
    CONTEXT: ClassVar[Names] = ("own_cost", "size_variety", "pressure_variety", "fewness")

    def __init__(self, references: Sequence[Features], pairs: Pairs, enrolled: int) -> None:
        contacts = [reference.contact for reference in references]
        self._allowed = list(zip(tolerances(references, pairs), contacts, strict=True))
        traces = [reference.curve.trace for reference in references]
        self._log_seconds = fmean([log(trace.touching) for trace in traces])
        self._air = fmean(map(_air, traces))
        own = [alignment.local_cost for (_, j), alignment in pairs.items() if j < enrolled]
        own_cost = fmean(own or [1.0])
        # References by several hands make tolerances so wide that anybody would fit them.
        self._disorder = 3 * max(log(own_cost / _LOOSEST), 0)
        # Variety lowers every score. The latest learnt reference is left out of it, or learning
        # from a changed signature would at once make the next one harder to accept.
        settled = traces[: max(enrolled, len(traces) - 1)]
        pressures = [it.pressure.sum() / len(it.t) for it in settled if it.pressure is not None]
        self._context = {
            "own_cost": log(min(own_cost, _LOOSEST)),
            "size_variety": _variety([trace.radius for trace in settled]),
            "pressure_variety": _variety(pressures) if references[0].with_pressure else 0.0,
            "fewness": 1 / len(references),
        }

    def measure(self, query: Features, alignments: Sequence[Alignment]) -> Measures:
        trace = query.curve.trace
        excesses = [
            typical_excess(tolerance, contact, query.table, query.contact, alignment.path)
            for (tolerance, contact), alignment in zip(self._allowed, alignments, strict=True)
        ]
        return {
            "excess": log(fmean(excesses)) + self._disorder,
            "pace": min(max(abs(log(trace.touching) - self._log_seconds) - FREE_PACE, 0), 0.7),
            "hesitation": one_sided(_air(trace) - self._air),
            "stretch": nearness([alignment.stretch for alignment in alignments]),
            **self._context,
        }

    def excesses(self, query: Features, place: int, alignment: Alignment) -> Table:
        """How far the query exceeds the tolerance at each sample of the reference at this place."""
        return excesses_beyond(*self._allowed[place], query.table, query.contact, alignment.path)[0]


def _variety(values: Sequence[float]) -> float:
    """How much a trait that is not matched varies among the references.

    References that vary in size and pressure already span several days' moods, so a later
    signature needs less allowance than it does beside five that were made in one minute.
    """
    logs, count = list(map(log, values)), len(values)
    deviation = dist(logs, [fmean(logs)] * count) / sqrt(count - 1) if count > 1 else _USUAL_VARIETY
    return log(min(max(deviation, _USUAL_VARIETY / 1.5), _USUAL_VARIETY * 2.5))


def _air(trace: Trace) -> float:
    """The log of time in the air over time on the pad: a ratio, so pace does not change it."""
    return log(trace.lifted / trace.touching + 0.1)
