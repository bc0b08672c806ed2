"""Whether references are fit to protect anyone."""

import numpy as np

from kiosk.ink.signature import Signature
from kiosk.matching.pen.references import References


def too_simple(signature: Signature) -> bool:
    x, y = signature.x[signature.down], signature.y[signature.down]
    return bool(np.hypot(np.diff(x), np.diff(y)).sum() < 1.5 * np.hypot(np.ptp(x), np.ptp(y)))


def odd_one_out(references: References) -> int | None:
    """The place of a reference that is far from all the others, which agree with each other."""
    count = references.enrolled
    if count < 3:
        return None
    costs = np.full((count, count), np.nan)
    for (i, j), meeting in references.meetings.items():
        if j < count:
            costs[i, j] = costs[j, i] = meeting.moments
    odd = int(np.nanmin(costs, axis=0).argmax())
    others = np.delete(np.delete(costs, odd, 0), odd, 1)
    return references.places[odd] if np.nanmin(costs[odd]) > 1.7 * np.nanmean(others) else None
