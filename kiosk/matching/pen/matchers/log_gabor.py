"""The log-Gabor matcher: the phase of the texture, in the drawn ink and along the pen's path."""

from collections.abc import Sequence
from math import log
from statistics import fmean
from typing import ClassVar

import numpy as np

from kiosk.ink.signature import Floats
from kiosk.matching.pen.compiled import Indices, Table, kernel
from kiosk.matching.pen.features import Alignment, Features, mean_differences
from kiosk.matching.pen.matchers.matcher import Measures, Names, Pairs, nearness, one_sided
from kiosk.matching.pen.preprocess.spectrum import detail
from kiosk.matching.pen.preprocess.time_functions import AX, AY, NORMAL, PRESSURE

BANDWIDTH = 0.55
HEIGHT, WIDTH, REACH = 12, 32, 2.5


def _gain(frequencies: Floats, wavelength: float) -> Floats:
    """A bell on a logarithmic axis. Frequencies are positive, in cycles a sample."""
    gains: Floats = np.exp(-0.5 * (np.log(frequencies * wavelength) / np.log(BANDWIDTH)) ** 2)
    return gains


def _taps(wavelength: float, reach: int) -> Table:
    """The even and the odd filter, cut off at `reach` samples."""
    frequencies = np.arange(1, 128) / 256
    waves = np.exp(2j * np.pi * np.outer(np.arange(-reach, reach + 1), frequencies))
    taps = waves @ _gain(frequencies, wavelength)
    return np.array([taps.real - taps.real.mean(), taps.imag], np.float32)


_ROW_TAPS, _PATH_TAPS = _taps(10, 10), _taps(5, 6)
_PATH_COLUMNS = np.array([AX, AY, NORMAL, PRESSURE])
# The movement phase distance between a reference and the nearest other one: its usual value, and
# the largest that earns any allowance.
_USUAL, _LOOSEST = 0.44, 0.65


class LogGabor:
    DISTANCES: ClassVar[Names] = (
        "picture_phase",
        "movement_phase",
        "pressure_phase",
        "lost_detail",
    )
    CONTEXT: ClassVar[Names] = ("own_phase", "length")

    def __init__(self, references: Sequence[Features], pairs: Pairs, enrolled: int) -> None:
        self._pictures = np.array([_picture_code(reference.ink) for reference in references])
        self._paths = [_path_code(reference.table) for reference in references]
        self._detail = fmean([detail(reference.curve) for reference in references])
        nearest = [_LOOSEST if enrolled > 1 else _USUAL] * enrolled
        for (i, j), alignment in pairs.items():
            if j < enrolled:
                distance, _ = alignment.phase_distances(self._paths[i], self._paths[j])
                nearest[i], nearest[j] = min(nearest[i], distance), min(nearest[j], distance)
        self._own = log(fmean(nearest))
        # A long signature averages over more samples, so its forgeries lie nearer to the owner.
        self._length = fmean([log(it.curve.full_count) for it in references[:enrolled]])

    def measure(self, query: Features, alignments: Sequence[Alignment]) -> Measures:
        pictures = mean_differences(self._pictures, _picture_code(query.ink))
        code = _path_code(query.table)
        phases = [it.phase_distances(self._paths[n], code) for n, it in enumerate(alignments)]
        movement, pressure = zip(*phases, strict=True)
        return {
            "picture_phase": nearness(pictures.tolist()),
            "movement_phase": nearness(movement),
            "pressure_phase": nearness(pressure),
            "lost_detail": one_sided(self._detail - detail(query.curve)),
            "own_phase": self._own,
            "length": self._length,
        }


def _path_code(table: Table) -> Table:
    """The phases of the finest movements, and last of the pressure, at each sample."""
    return _phases(table, _PATH_COLUMNS, _PATH_TAPS, 0.05)


@kernel
def _picture_code(ink: Table) -> Table:
    """The phases along each row of the drawn signature."""
    return _phases(_drawn(ink), np.arange(HEIGHT), _ROW_TAPS, 0.3).ravel()


@kernel
def _drawn(ink: Table) -> Table:
    """Each row of the picture is a column here. Ink is shared among the four nearest pixels."""
    image = np.zeros((WIDTH, HEIGHT), np.float32)
    for i in range(ink.shape[1]):
        x = min(max((ink[0, i] / REACH + 1) / 2, 0.0), 0.999) * (WIDTH - 1)
        y = min(max((ink[1, i] / REACH + 1) / 2, 0.0), 0.999) * (HEIGHT - 1)
        for column in range(int(x), int(x) + 2):
            for row in range(int(y), int(y) + 2):
                image[column, row] += ink[2, i] * (1 - abs(x - column)) * (1 - abs(y - row))
    return image


@kernel
def _phases(signals: Table, chosen: Indices, taps: Table, faint: float) -> Table:
    """The cosine and sine of the phase down each chosen column, fading where it is faint."""
    count, columns, reach = len(signals), len(chosen), taps.shape[1] // 2
    padded = np.empty((count + 2 * reach, columns), np.float32)
    for i in range(len(padded)):
        for k in range(columns):
            padded[i, k] = signals[min(max(i - reach, 0), count - 1), np.uintp(chosen[k])]
    line, size = padded.ravel(), count * columns
    even, odd = np.zeros(size, np.float32), np.zeros(size, np.float32)
    for tap in range(taps.shape[1]):
        even_tap, odd_tap = taps[0, tap], taps[1, tap]
        for i in range(size):
            even[i] += even_tap * line[np.uintp(i + tap * columns)]
            odd[i] += odd_tap * line[np.uintp(i + tap * columns)]
    strength, total = np.empty(size, np.float32), np.float32(1e-12)
    for i in range(size):
        strength[i] = np.sqrt(even[i] ** 2 + odd[i] ** 2)
        total += strength[i]
    floor, code = total * np.float32(faint / size), np.empty(2 * size, np.float32)
    for i in range(size):
        scale = np.float32(1) / (strength[i] + floor)
        code[2 * i], code[2 * i + 1] = even[i] * scale, odd[i] * scale
    return code.reshape(count, 2 * columns)
