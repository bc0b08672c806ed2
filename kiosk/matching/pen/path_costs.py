"""How far apart two tables are along a warping path, where both pens are down.

Costs are averaged as logarithms, so that one slip does not outweigh a whole good stroke.
"""

import numpy as np
from numpy.typing import NDArray

from kiosk.matching.pen.compiled import Table, kernel
from kiosk.matching.pen.dtw import WarpingPath

_COST_FLOOR, _PHASE_FLOOR = np.float32(0.02), np.float32(0.05)
_MOVEMENT, _PRESSURE = 6, 2  # A phase code has so many columns of each, in this order.
_LOG_TWO, _MIDDLE = np.float32(np.log(2)), np.float32(2**23.5)


@kernel
def typical_cost(
    first: Table,
    second: Table,
    first_contact: Table,
    second_contact: Table,
    path: WarpingPath,
    start: int,
    stop: int,
) -> float:
    """The difference in the columns from `start` to `stop`."""
    costs = np.empty(len(path), np.float32)
    for step in range(len(path)):
        i, j, cost = path[step, 0], path[step, 1], np.float32(0)
        for k in range(start, stop):
            cost += abs(first[i, np.uintp(k)] - second[j, np.uintp(k)])
        costs[step] = cost * np.float32(1 / (stop - start)) + _COST_FLOOR
    return _geometric_mean(costs, _weights(first_contact, second_contact, path))


@kernel
def phase_distances(
    first: Table, second: Table, first_contact: Table, second_contact: Table, path: WarpingPath
) -> tuple[float, float]:
    """The soft Hamming distances between two phase codes: in movement, and in pressure."""
    costs = np.empty((2, len(path)), np.float32)
    for step in range(len(path)):
        i, j, movement, pressure = path[step, 0], path[step, 1], np.float32(0), np.float32(0)
        for k in range(_MOVEMENT):
            movement += abs(first[i, k] - second[j, k])
        for k in range(_MOVEMENT, _MOVEMENT + _PRESSURE):
            pressure += abs(first[i, k] - second[j, k])
        costs[0, step] = movement * np.float32(1 / _MOVEMENT) + _PHASE_FLOOR
        costs[1, step] = pressure * np.float32(1 / _PRESSURE) + _PHASE_FLOOR
    weights = _weights(first_contact, second_contact, path)
    return _geometric_mean(costs[0], weights), _geometric_mean(costs[1], weights)


@kernel
def typical_excess(
    tolerance: Table, contact: Table, table: Table, query_contact: Table, path: WarpingPath
) -> float:
    return _geometric_mean(*excesses_beyond(tolerance, contact, table, query_contact, path))


@kernel
def excesses_beyond(
    tolerance: Table, contact: Table, table: Table, query_contact: Table, path: WarpingPath
) -> tuple[Table, Table]:
    """How far the query's table exceeds the tolerance at each sample of one reference.

    No excess is quite zero. The second table holds their weights.
    """
    met = counterparts(path, 1)
    excesses, weights = np.empty(len(met), np.float32), np.empty(len(met), np.float32)
    for i in range(len(met)):
        j, outside = met[i], np.float32(0)
        for k in range(table.shape[1]):
            distance = abs(table[j, k] - tolerance[0, i, k])
            outside += max(distance - tolerance[1, i, k], np.float32(0))
        excesses[i] = outside * np.float32(1 / table.shape[1]) + _COST_FLOOR
        # A tenth of the weight stays where only the query is lifted, so omitted ink still costs.
        weights[i] = contact[i] * (0.1 + 0.9 * query_contact[j]) + 1e-6
    return excesses, weights


@kernel
def counterparts(path: WarpingPath, side: int) -> NDArray[np.uint32]:
    """For each row of the other table, the row that it is matched with in table `side` (0 or 1).

    Where it is matched with several, this is the middle one.
    """
    rows, others = path[:, side], path[:, 1 - side]
    matched, start = np.empty(others[-1] + 1, np.uint32), 0
    for step in range(len(path)):
        start = start if others[step] == others[max(step - 1, 0)] else step
        matched[others[step]] = rows[np.uintp(start + step) >> 1]
    return matched


@kernel
def add_differences(sums: Table, own: Table, other: Table, path: WarpingPath, side: int) -> None:
    """Add the other reference's differences from `own` to `sums[0]`, and their squares to [1]."""
    met, totals, squares = counterparts(path, side), sums[0], sums[1]
    for i in range(len(own)):
        row = met[i]
        for k in range(own.shape[1]):
            difference = other[row, k] - own[i, k]
            totals[i, k] += difference
            squares[i, k] += difference * difference


@kernel
def _weights(first_contact: Table, second_contact: Table, path: WarpingPath) -> Table:
    weights = np.empty(len(path), np.float32)
    for step in range(len(path)):
        both = first_contact[path[step, 0]] * second_contact[path[step, 1]]
        weights[step] = both + np.float32(1e-6)
    return weights


@kernel
def _geometric_mean(costs: Table, weights: Table) -> float:
    logs, total, bits = np.float32(0), np.float32(0), costs.view(np.int32)
    for step in range(len(costs)):
        logs += weights[step] * _log(bits[step])
        total += weights[step]
    return float(np.exp(logs / total))


@kernel
def _log(bits: np.int32) -> np.float32:
    """The logarithm of a positive float32, from its bits. Numba's own takes one value at a time."""
    exponent = np.float32(np.int32(bits >> 23 & 0xFF)) - np.float32(126.5)
    mantissa = np.float32(np.int32(bits & 0x7FFFFF | 0x800000))
    # This is the series for 2 artanh(s), which is log(mantissa / _MIDDLE).
    s = (mantissa - _MIDDLE) / (mantissa + _MIDDLE)
    series = np.float32(2 / 3) + s * s * (np.float32(2 / 5) + s * s * np.float32(2 / 7))
    return exponent * _LOG_TWO + s * (np.float32(2) + s * s * series)
