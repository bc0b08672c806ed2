"""Where a query departs from its nearest reference, for pictures."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from kiosk.ink.signature import Floats, Signature
from kiosk.matching.pen.alignment import align
from kiosk.matching.pen.curve import Curve, prepare, time_functions
from kiosk.matching.template import Template


@dataclass(frozen=True, eq=False)
class Departures:
    """`departure` and `met` have one value for each point of `query`."""

    nearest: Signature
    reference: Curve
    query: Curve
    departure: Floats
    """From 0, as the owner's own signatures vary, to 1, far outside that."""
    met: NDArray[np.intp]
    """The point of `reference` that each query point is aligned with."""


def departures(template: Template, query: Signature) -> Departures:
    curve = prepare(query)
    theirs = time_functions(curve, False)
    inks = [ink for ink in (*template.references, *template.learned) if isinstance(ink, Signature)]
    nearest = min(inks, key=lambda ink: align(time_functions(prepare(ink), False), theirs)[0])
    reference = prepare(nearest)
    ours = time_functions(reference, False)
    met = align(ours, theirs)[1]
    departure = np.clip(abs(ours[met] - theirs).mean(1, dtype=np.float64) - 0.3, 0, 1)
    return Departures(nearest, reference, curve, departure, met)
