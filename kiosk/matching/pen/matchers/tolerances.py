"""What a person's references allow at each sample of one of them."""

from collections.abc import Sequence

import numpy as np

from kiosk.matching.pen.compiled import Table, kernel
from kiosk.matching.pen.features import Features
from kiosk.matching.pen.matchers.matcher import Pairs
from kiosk.matching.pen.path_costs import add_differences

# A tolerance is this many standard deviations, which is about the range of five references.
DEVIATIONS = 1.2
# A usual person's deviation counts as a tenth of one more reference, which steadies small sets.
PRIOR, PRIOR_WEIGHT = 0.15, 0.1


def tolerances(references: Sequence[Features], pairs: Pairs) -> list[Table]:
    """Two tables for each reference: the mean of all when aligned to it, and the width allowed."""
    tables = [reference.table for reference in references]
    sums = [np.zeros((2, *table.shape), np.float32) for table in tables]
    for (i, j), alignment in pairs.items():
        add_differences(sums[i], tables[i], tables[j], alignment.path, 1)
        add_differences(sums[j], tables[j], tables[i], alignment.path, 0)
    for own, table in zip(sums, tables, strict=True):
        _to_tolerance(own, table, len(tables))
    return sums


@kernel
def _to_tolerance(sums: Table, own: Table, count: int) -> None:
    """Turn the sums over `count` references into the mean and the width, in place."""
    values, mean, width = own.ravel(), sums[0].ravel(), sums[1].ravel()
    widening = np.float32(DEVIATIONS**2 / (count - 1 + PRIOR_WEIGHT))
    for i in range(len(values)):
        shift = mean[i] * np.float32(1 / count)
        squares = max(width[i] - shift * mean[i], np.float32(0))
        mean[i] = values[i] + shift
        width[i] = np.sqrt((squares + np.float32(PRIOR_WEIGHT * PRIOR**2)) * widening)
