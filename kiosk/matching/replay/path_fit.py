"""Fitting one path to another that may be a moved, turned, scaled, retimed or cut copy of it.

A path is x + iy at even steps of time. Point i covers the positions from i to i + 1 along it.
A copy's *pace* is how many of its points pass for one of the original's. A stroke's *slip* is how
far that stroke is shifted along the copy. `timing` estimates both, and `remainder` refines them and
says how much difference is left.
"""

import numpy as np
from numpy.typing import NDArray

from kiosk.ink.signature import Floats
from kiosk.matching.pen.compiled import Indices, kernel

Path = NDArray[np.complexfloating]

_TRACKING_ROUNDS, _FITTING_ROUNDS, _REWEIGHINGS = 2, 5, 3
_TRACKED_POINTS = 100  # A longer path is thinned to about so many, for a first estimate.
# Tracking counts no distance above this, so that cut and added ink cost little. A path's points
# lie within 1 of its centre.
_FARTHEST = np.float32(0.12)
_JUMP = 3 * _FARTHEST
# Jitter averages out over this share of a path. A real difference does not.
_SMOOTHING = 0.05
# The two paths must overlap in this share of the earlier one.
_LEAST_OVERLAP = 0.5
# Points where the pen moves at under this share of its mean speed are not compared.
_CRAWLING = 0.25
# A plain line fits some short stretch of any signature, so a fit must cover this share of the new.
_LEAST_COVERED = 0.3
# A trembling dot has a long path and no shape, so the distance left has a limit of its own too.
_MOST_LEFT = 0.03
_NO_FIT = 1e9


@kernel
def timing(earlier: Path, strokes: Indices, new: Path, guess: Floats) -> tuple[float, Floats]:
    """A pace and a slip for each stroke: point i lies near `slips[stroke] + pace * i` in `new`.

    `guess` holds a rough position in `new` for some points of `earlier`, and -1 for the others.
    """
    every, slips = max(len(earlier) // _TRACKED_POINTS, 1), np.zeros(len(earlier))
    earlier, strokes, at = earlier[::every].copy(), strokes[::every], guess[::every].copy()
    count, sums, coarse = len(earlier), _sums(new), new[::every].copy()
    points, weights = np.zeros(count, np.complex128), (at >= 0).astype(np.float64)
    for _ in range(_TRACKING_ROUNDS):
        for i in range(count):
            points[i] = _mean(sums, at[i], 1.0)
        factor, shift = _similarity(earlier, points, weights)
        placed = (factor * coarse + shift).astype(np.complex64)
        for i, j in enumerate(_track(earlier, placed)):
            at[i] = j * every + 0.5
            weights[i] = max(float(_FARTHEST) - _size(earlier[i] - placed[j]), 0.0) ** 2
    lag = max(count // 8, 1)
    pace = _median(at[lag:] - at[:-lag]) / (lag * every)
    offsets, start = at - pace * every * np.arange(count), 0
    for end in range(1, count + 1):
        if end == count or strokes[end] != strokes[start]:
            slips[strokes[start]], start = _median(offsets[start:end]), end
    return pace, slips


@kernel
def remainder(
    earlier: Path, strokes: Indices, new: Path, new_strokes: Indices, pace: float, slips: Floats
) -> float:
    """The median distance that no copying explains, as a share of the earlier path's length.

    The fit refines `pace` and `slips`. A point in a lift has the stroke number -1.
    """
    count, sums = len(earlier), _sums(new)
    points, slopes = np.zeros(count, np.complex128), np.zeros(count, np.complex128)
    left, weights = np.zeros(count, np.complex128), np.zeros(count)
    for _ in range(_FITTING_ROUNDS):
        for i in range(count):
            position, width = slips[strokes[i]] + pace * i, max(pace, 1.0)
            low, high = int(np.floor(position - width / 2)), int(position + width / 2)
            weights[i], inside = 0, strokes[i] >= 0 and 0 <= low < high < len(new)
            if inside and new_strokes[low] == new_strokes[high] >= 0:
                points[i], weights[i] = _mean(sums, position, width), 1
                slopes[i] = (new[high] - new[low]) * (1 / (high - low))
        for _ in range(_REWEIGHINGS):
            factor, shift = _similarity(earlier, points, weights)
            for i in range(count):
                left[i] = earlier[i] - factor * points[i] - shift if weights[i] else 0
                # Points that fit badly count for little, since they may be padding.
                weights[i] = 1 / (_size(left[i]) + 0.01) ** 2 if weights[i] else 0
        pace += _retime(strokes, factor * slopes, weights, left, slips)
        if not 0 < pace < len(new):
            return _NO_FIT
    shared = weights.nonzero()[0]
    if not len(shared) or pace * (shared[-1] - shared[0]) < _LEAST_COVERED * len(new):
        return _NO_FIT
    return _distance_left(earlier, strokes, weights, left)


@kernel
def _similarity(earlier: Path, points: Path, weights: Floats) -> tuple[complex, complex]:
    """The factor and the shift that lay `points` best onto `earlier`."""
    total, own, other, product, square = 1e-30, 0j, 0j, 0j, 1e-30
    for i in range(len(earlier)):
        total += weights[i]
        own += weights[i] * earlier[i]
        other += weights[i] * points[i]
    own, other = own * (1 / total), other * (1 / total)
    for i in range(len(earlier)):
        product += weights[i] * (earlier[i] - own) * (points[i] - other).conjugate()
        square += weights[i] * _size(points[i] - other) ** 2
    return product * (1 / square), own - product * (1 / square) * other


@kernel
def _track(earlier: Path, new: Path) -> Indices:
    """The nearest point of `new` for each of `earlier`. The track moves on, or pays to jump."""
    stride = 2 + len(new) // len(earlier)
    totals = np.full((len(earlier) + 1, stride + len(new)), np.float32(1e9))
    x, y, least = new.real.copy(), new.imag.copy(), np.zeros(len(earlier) + 1, np.float32)
    for i in range(len(earlier)):
        row, lowest, own = totals[i + 1, stride:], np.float32(1e9), earlier[i]
        row[:] = least[i] + _JUMP
        for back in range(stride + 1):
            above = totals[i, back:]
            for j in range(len(row)):
                row[j] = min(row[j], above[j])
        for j in range(len(row)):
            row[j] += min(abs(x[j] - own.real) + abs(y[j] - own.imag), _FARTHEST)
        for j in range(len(row)):
            lowest = min(lowest, row[j])
        least[i + 1] = lowest
    track, j = np.empty(len(earlier), np.intp), totals[-1].argmin()
    for i in range(len(earlier) - 1, -1, -1):
        track[i] = min(max(j - stride, 0), len(new) - 1)
        j += totals[i, max(j - stride, 0) : j + 1].argmin() - min(stride, j)
        if totals[i, j] > least[i] + _JUMP:
            j = totals[i].argmin()
    return track


@kernel
def _retime(strokes: Indices, slopes: Path, weights: Floats, left: Path, slips: Floats) -> float:
    """One Gauss-Newton step: update each stroke's slip, and give the change of pace."""
    sums, spread, pull = np.zeros((len(slips), 3)), 1e-9, 0.0
    for i in range(len(strokes)):
        firmness = weights[i] * _size(slopes[i]) ** 2
        lag = weights[i] * (left[i] * slopes[i].conjugate()).real
        sums[strokes[i], 0] += firmness
        sums[strokes[i], 1] += firmness * i
        sums[strokes[i], 2] += lag
        spread += firmness * i * i
        pull += lag * i
    for firmness, moment, lag in sums:
        spread -= moment**2 / (firmness + 1e-9)
        pull -= moment * lag / (firmness + 1e-9)
    change = pull / max(spread, 1e-9)
    for stroke in range(len(slips)):
        slips[stroke] += (sums[stroke, 2] - change * sums[stroke, 1]) / (sums[stroke, 0] + 1e-9)
    return float(change)


@kernel
def _distance_left(earlier: Path, strokes: Indices, weights: Floats, left: Path) -> float:
    shared, sums = weights.nonzero()[0], _sums(left)
    drawn = np.count_nonzero((strokes[1:] == strokes[:-1]) & (strokes[1:] >= 0))
    if len(shared) < max(_LEAST_OVERLAP * drawn, 16):
        return _NO_FIT
    distances, steps, mean_step = np.empty(len(shared)), np.zeros(len(shared)), 1e-30
    for number, i in enumerate(shared):
        distances[number] = _size(_mean(sums, i + 0.5, _SMOOTHING * len(earlier)))
        if i and strokes[i - 1] == strokes[i]:
            steps[number] = _size(earlier[i] - earlier[i - 1])
            mean_step += steps[number] / len(shared)
    # Where the pen hardly moves, any two signatures agree.
    moving = distances[steps > _CRAWLING * mean_step]
    distance = _median(moving) if len(moving) else _NO_FIT
    return distance / (mean_step * len(earlier)) if distance < _MOST_LEFT else _NO_FIT


@kernel
def _median(values: Floats) -> float:
    return float(np.sort(values)[len(values) // 2])


@kernel
def _size(value: complex) -> float:
    return float(np.sqrt(value.real**2 + value.imag**2))


@kernel
def _sums(path: Path) -> Path:
    sums = np.zeros(len(path) + 1, np.complex128)
    for i in range(len(path)):
        sums[i + 1] = sums[i] + path[i]
    return sums


@kernel
def _mean(sums: Path, at: float, width: float) -> complex:
    """The mean of a path over `width` around the position `at`, from its running sums."""
    mean = 0j
    for side in (-1, 1):
        edge = min(max(at + side * width / 2, 0.0), len(sums) - 1.000001)
        mean += side * (
            sums[int(edge)] + (edge - int(edge)) * (sums[int(edge) + 1] - sums[int(edge)])
        )
    return mean * (1 / width)
