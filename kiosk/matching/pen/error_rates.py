"""The measured error rates of this version of the pen matchers, for evidence reports.

They are development figures, in %, with five references and one threshold for everybody. Each
writer was scored with a calibration fitted on other writers.
"""

from collections.abc import Mapping
from dataclasses import dataclass

from kiosk.matching.verdict import Strictness


@dataclass(frozen=True)
class CorpusRates:
    corpus: str
    writers: int
    later_day: bool
    """Whether the genuine signatures are from a later day than the references."""
    equal_error: float
    refused: Mapping[Strictness, float]
    """The false rejection rate (FRR) of one try."""
    forgeries_accepted: Mapping[Strictness, float]
    """The false acceptance rate (FAR) of one try by a skilled forger."""


def _levels(strict: float, balanced: float, lenient: float) -> dict[Strictness, float]:
    return {"strict": strict, "balanced": balanced, "lenient": lenient}


ERROR_RATES = (
    CorpusRates("SVC2004 Task 2", 40, True, 2.5, _levels(12.5, 4.5, 2.0), _levels(0.1, 1.4, 3.1)),
    CorpusRates("SUSIG visual", 45, True, 2.4, _levels(17.1, 8.4, 3.6), _levels(1.1, 1.6, 1.6)),
    # The balanced FAR here is the shipped calibration's, which is higher than the held-out one.
    CorpusRates("Japanese", 5, True, 9.4, _levels(25.0, 17.5, 11.9), _levels(0, 5.6, 7.8)),
    CorpusRates("SigComp2009", 79, False, 0.8, _levels(2.6, 0.9, 0.9), _levels(0, 0.6, 0.6)),
)
