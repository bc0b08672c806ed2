"""Where a scan departs from the nearest of its references."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from kiosk.ink.scan import Scan
from kiosk.matching.scans.patches import Table, costs, distance, patches


@dataclass(frozen=True, eq=False)
class Departures:
    reference: Scan
    points: Table
    """x and y in the query's pixels."""
    departure: Table
    """For each point, from 0 (as usual) to 1."""


def departures(references: Sequence[Scan], scan: Scan) -> Departures:
    query = patches(scan)
    nearest = min(references, key=lambda reference: distance(patches(reference), query))
    cost = costs(patches(nearest), query).min(axis=1).mean(axis=0)
    return Departures(nearest, query.pixels, np.clip(cost / 0.6, 0, 1))
