"""What differed most, in plain words."""

from collections.abc import Callable, Iterator
from math import log

import numpy as np

from kiosk.matching.pen.curve import Curve
from kiosk.matching.pen.references import Comparison, References
from kiosk.matching.pen.time_functions import FORCE, RHYTHM, SHAPE

MOST = 3


def reasons(references: References, comparison: Comparison) -> tuple[str, ...]:
    """The greatest difference, and any others that are well outside the person's own."""
    ranked = sorted(_differences(references, comparison), reverse=True)[:MOST]
    return tuple(words for rank, (size, words) in enumerate(ranked) if rank == 0 or size > 1)


def _differences(references: References, comparison: Comparison) -> Iterator[tuple[float, str]]:
    """Each has a size: 1 is more than the person's own signatures usually differ."""
    theirs = np.array([meeting.columns() for meeting in comparison.meetings]).mean(axis=0)
    between = [meeting.columns() for meeting in references.meetings.values()]
    own = np.array(between).mean(axis=0) if between else np.full(len(theirs), 0.3)
    aspects = {"shape": SHAPE, "rhythm": RHYTHM, "pressure": FORCE}
    for aspect, columns in aspects.items():
        if aspect != "pressure" or references.with_pressure:
            ratio = (theirs[columns].sum() + 0.01) / (own[columns].sum() + 0.01)
            yield log(ratio) / log(1.5), f"the {aspect} differs"

    def beside_own(trait: Callable[[Curve], float], least: float) -> float:
        usual = np.log([trait(specimen.curve) for specimen in references.specimens])
        return float((log(trait(comparison.query.curve)) - usual.mean()) / (least + usual.std()))

    longer = beside_own(lambda curve: curve.duration + 0.1, 0.25)
    yield abs(longer), f"the duration is {'longer' if longer > 0 else 'shorter'} than usual"
    more = beside_own(lambda curve: curve.strokes + 1, 0.35)
    yield abs(more), f"there are {'more' if more > 0 else 'fewer'} pen lifts than usual"
