"""Pairing each point of a scan with the most alike point of a reference, and the other way."""

from collections.abc import Sequence
from dataclasses import dataclass
from weakref import WeakKeyDictionary

import numpy as np

from kiosk.ink.scan import Scan
from kiosk.matching.memo import once_each
from kiosk.matching.scans.patches import Table, patches

# A partner that many points want is worth less to each of them.
_SOFTNESS, _CROWDING = 0.1, 0.7
# Costs are averaged as logarithms, so that one stray flourish does not outweigh the rest.
_FLOOR = 0.1
_NEAREST = 2


@dataclass(frozen=True, eq=False)
class Pairing:
    """Log costs, for each turn of the query."""

    of_query: Table
    """For each of its points."""
    of_reference: Table
    """The mean over the reference's points."""


def pair(reference: Scan, query: Scan) -> Pairing:
    """Kept while both scans are, since an evaluation meets each pair in many templates."""
    known = _known(query)
    if reference not in known:
        known[reference] = _paired(patches(query).looks, patches(reference).looks[0])
    return known[reference]


def distance(pairings: Sequence[Pairing]) -> float:
    """At the best turn. Each part of the query may be like a different reference."""
    of_query = np.min([it.of_query for it in pairings], axis=0).mean(axis=1)
    of_references = np.sort([it.of_reference for it in pairings], axis=0)[:_NEAREST].mean(axis=0)
    return float((of_query + of_references).min() / 2)


@once_each
def _known(query: Scan) -> WeakKeyDictionary[Scan, Pairing]:
    return WeakKeyDictionary()


def _paired(ours: Table, theirs: Table) -> Pairing:
    """One table, worked on in place, goes from squared distances to how well each pair likes."""
    table = ours @ theirs.T
    table -= np.vecdot(ours, ours)[..., None] / 2
    table -= np.vecdot(theirs, theirs) / 2
    table *= 2 / _SOFTNESS
    liking = np.exp(table.clip(-60, 0, out=table), out=table)
    return Pairing(_best(liking), _best(liking.transpose(0, 2, 1)).mean(axis=1))


def _best(liking: Table) -> Table:
    """For each row, the cost of its favourite column, and of sharing that with other rows."""
    favourite = liking.argmax(axis=2)
    best = np.take_along_axis(liking, favourite[..., None], axis=2)[..., 0]
    rivalry = np.take_along_axis(liking.sum(axis=1), favourite, axis=1) / best
    costs: Table = np.log(_SOFTNESS * (_CROWDING * np.log(rivalry) - np.log(best)) + _FLOOR)
    return costs
