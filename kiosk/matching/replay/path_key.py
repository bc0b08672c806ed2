"""Finding the few earlier paths that a new one may be a copy of, without fitting them all.

A *key* is the shape of a path's middle in KEY_POINTS points. A *window* is a stretch of the new
path, as shares of its length, where that middle might lie if the copy was cut or padded. An earlier
key fits a window as far as it lies in the span of the window's *bases*.
"""

import numpy as np

from kiosk.ink.lowpass import gaussian
from kiosk.ink.signature import Floats
from kiosk.matching.pen.compiled import Table, kernel
from kiosk.matching.replay.path_fit import Path

KEY_POINTS = 32
# The key covers this stretch of a path, so it survives a cut of up to 30% at either end.
MIDDLE = (0.3, 0.7)
# Where that stretch may lie in a copy that was cut or padded. The first is where it lies uncut.
_WINDOWS = np.array(
    [
        MIDDLE,
        *(
            (start / 32, stop / 32)
            for start in range(22)
            for stop in range(max(start + 6, 11), min(start + 24, 33))
        ),
    ]
)
_STEPS = 512
# Jitter would lengthen the line, so it is smoothed away first.
_STEADY = gaussian(1.5)
_BASES = 4
_NEAREST = 2
# Only _PROBES of the earlier keys are tried at every window. The rest meet their _BEST_WINDOWS.
_PROBES = _BEST_WINDOWS = 16
# Among more than _CROWDED keys, similar ones differ by less than neighbouring windows do. The best
# _FINALISTS are then tried again, with their windows moved by a third of a step.
_CROWDED, _FINALISTS = 128, 32
_KEYS_AT_ONCE = 500  # So many stay in the processor's cache.
_NUDGES = (np.indices((3, 3)).reshape(2, -1).T - 1) / 96


@kernel
def progresses(path: Path) -> Floats:
    """Two rows: the share of the time, and of the line's length, that is past at each point.

    A path has a key along each. A rest shifts the first, and a cut flourish shifts the second.
    """
    shares, reach = np.zeros((2, len(path))), len(_STEADY) // 2
    for i in range(1, len(path)):
        step = 0j
        for j in range(max(i - reach, 1), min(i + reach + 1, len(path))):
            step += _STEADY[j - i + reach] * (path[j] - path[j - 1])
        shares[1, i] = shares[1, i - 1] + np.sqrt(step.real**2 + step.imag**2) + 1e-9
    for i in range(len(path)):
        shares[0, i], shares[1, i] = i / (len(path) - 1), shares[1, i] / shares[1, -1]
    return shares


def keys(path: Path) -> Path:
    return np.array([_bases(path, it, _WINDOWS[:1])[:, 0, 0] for it in progresses(path)])


def nearest(path: Path, progress: Floats, earlier: Path) -> list[tuple[int, Floats]]:
    """The places of the earlier keys that best fit some window of the path, with that window."""
    windows, bases = _WINDOWS, _bases(path, progress, _WINDOWS)
    if len(earlier) > _PROBES:
        promise = _explained(bases, earlier[:: len(earlier) // _PROBES][:_PROBES]).max(axis=1)
        best = np.append(0, np.argsort(-promise[1:])[:_BEST_WINDOWS] + 1)
        windows, bases = windows[best], bases.take(best, axis=2)
    places, shares = np.arange(len(earlier)), _explained(bases, earlier)
    if len(earlier) > _CROWDED:
        places = np.argpartition(-shares.max(axis=0), _FINALISTS)[:_FINALISTS]
        coarse = windows[np.unique(shares[:, places].argmax(axis=0))]
        windows = (coarse[:, None] + _NUDGES).reshape(-1, 2).clip(0, 1)
        shares = _explained(_bases(path, progress, windows), earlier[places])
    winners = np.argsort(-shares.max(axis=0))[:_NEAREST]
    return [(int(places[n]), windows[shares[:, n].argmax()]) for n in winners]


def _explained(bases: Path, keys: Path) -> Table:
    """For each window and each key, the share of the key that the window accounts for."""
    rows = bases.reshape(KEY_POINTS, -1).T.conj()
    shares = np.zeros((bases.shape[2], len(keys)), np.float32)
    for start in range(0, len(keys), _KEYS_AT_ONCE):
        _add_squares(shares, start, rows @ keys[start : start + _KEYS_AT_ONCE].T)
    return shares


@kernel
def _add_squares(shares: Table, start: int, parts: Path) -> None:
    for row in range(len(parts)):
        window = row % len(shares)
        for n in range(parts.shape[1]):
            shares[window, np.uintp(start + n)] += parts[row, n].real ** 2 + parts[row, n].imag ** 2


@kernel
def _bases(path: Path, progress: Floats, windows: Floats) -> Path:
    """By point, row and window: a window's key, and how that changes as the window moves.

    The rows are orthonormal. Windows come last, so that the processor works on many at once.
    """
    sums = _double_sums(path, progress)
    bases = np.empty((KEY_POINTS, _BASES, len(windows)), np.complex64)
    samples = np.empty(KEY_POINTS + 4, np.complex128)
    for window in range(len(windows)):
        start = windows[window, 0] * (_STEPS - 1)
        width = (windows[window, 1] * (_STEPS - 1) - start) / (len(samples) - 1)
        for k in range(len(samples)):
            row = min(int(start + k * width), _STEPS - 2)
            samples[k] = sums[row] + (start + k * width - row) * (sums[row + 1] - sums[row])
        for k in range(KEY_POINTS):
            outer, inner = samples[k + 4] + samples[k], samples[k + 3] + samples[k + 1]
            slope = samples[k + 4] - samples[k] - 2 * (samples[k + 3] - samples[k + 1])
            bases[k, 0, window] = outer - 2 * samples[k + 2]
            bases[k, 1, window] = slope
            bases[k, 2, window] = slope * (k - KEY_POINTS / 2)
            bases[k, 3, window] = outer - 4 * inner + 6 * samples[k + 2]
    for row in range(_BASES):
        _orthonormalise(bases, row)
    return bases


@kernel
def _double_sums(path: Path, progress: Floats) -> Path:
    """The centred line, summed twice. Its second differences are the line's means by a triangle."""
    line, i, mean = np.empty(_STEPS, np.complex128), 0, 0j
    for n in range(_STEPS):
        while i < len(path) - 2 and progress[i + 1] < n / (_STEPS - 1):
            i += 1
        share = (n / (_STEPS - 1) - progress[i]) / (progress[i + 1] - progress[i])
        line[n] = path[i] + share * (path[i + 1] - path[i])
        mean += line[n] * (1 / _STEPS)
    once = twice = 0j
    for n in range(_STEPS):
        once += line[n] - mean
        line[n] = twice = twice + once
    return line


@kernel
def _orthonormalise(bases: Path, row: int) -> None:
    """Centre one row, take the earlier rows out of it, and scale it to length 1."""
    count = bases.shape[2]
    level = np.full(count, np.complex64(KEY_POINTS**-0.5))
    for other_row in range(-1, row):
        along = np.zeros(count, np.complex64)
        for k in range(KEY_POINTS):
            own, other = bases[k, row], level if other_row < 0 else bases[k, other_row]
            for window in range(count):
                along[window] += own[window] * other[window].conjugate()
        for k in range(KEY_POINTS):
            own, other = bases[k, row], level if other_row < 0 else bases[k, other_row]
            for window in range(count):
                own[window] -= along[window] * other[window]
    scale = np.full(count, np.float32(1e-30))
    for k in range(KEY_POINTS):
        for window in range(count):
            scale[window] += bases[k, row, window].real ** 2 + bases[k, row, window].imag ** 2
    for window in range(count):
        scale[window] = np.float32(1) / np.sqrt(scale[window])
    for k in range(KEY_POINTS):
        for window in range(count):
            bases[k, row, window] *= scale[window]
