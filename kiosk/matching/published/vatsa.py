"""Vatsa, Singh, Mitra and Noore, "Signature Verification Using Static and Dynamic Features" (2004).

The paper leaves open the image's size and grey levels, the filters, the scale of pressure, what to
do with lists of unequal length, and how to use several references. Here grey is pressure on 1,024
levels, a missing sample is a mismatch, and the best reference decides.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike, NDArray

from kiosk.ink.errors import InkError
from kiosk.ink.kinds import Ink
from kiosk.ink.lowpass import lowpass
from kiosk.ink.raster import rasterise
from kiosk.ink.signature import Floats, Signature
from kiosk.matching.memo import once_each
from kiosk.matching.template import WEIGHTS, check_query
from kiosk.matching.verdict import Verdict

THRESHOLD = 0.819
TABLE_THRESHOLDS = {"log_gabor": 0.650, "euler": 0.875, "ddm": 0.935, "fused": 0.823}
EULER_TOLERANCE = 3
PRESSURE_TOLERANCE = 15
BREAKS_AND_SECONDS_TOLERANCE = 1

FULL_PRESSURE = 1023
HEIGHT, WIDTH = 64, 256
WAVELENGTH, BANDWIDTH = 32, 0.5
SHIFTS = range(-8, 9)


@dataclass(frozen=True, eq=False)
class Codes:
    log_gabor: NDArray[np.bool_]
    euler: NDArray[np.int64]
    pressure: Floats
    breaks_and_seconds: tuple[int, float]

    @cached_property
    def packed(self) -> NDArray[np.uint64]:
        """The log-Gabor code at each of the shifts, 64 bits to a word."""
        shifted = [np.roll(self.log_gabor, shift, axis=-1) for shift in SHIFTS]
        return np.packbits(np.reshape(shifted, (len(SHIFTS), -1)), axis=1).view(np.uint64)


class VatsaTemplate:
    def __init__(self, references: Iterable[Ink]) -> None:
        self._references = [encode(reference) for reference in references]

    def verify(self, ink: Ink) -> Verdict:
        query = encode(ink)
        verdicts = (compare(reference, query) for reference in self._references)
        return max(verdicts, key=lambda verdict: verdict.score)


@once_each
def encode(ink: Ink) -> Codes:
    if not isinstance(ink, Signature) or ink.pressure is None:
        raise InkError("the published method for pen data needs pen data with pressure")
    check_query(ink)
    x, y, pressure = ink.x.copy(), ink.y.copy(), ink.pressure.copy()
    for values in (x, y, pressure):
        for stroke in ink.strokes:
            values[stroke] = lowpass(values[stroke], 1)
    smooth = Signature(t=ink.t, x=x, y=y, down=ink.down, pressure=pressure.clip(0, 1))
    image = rasterise(smooth, HEIGHT, WIDTH)
    grey = np.round(image * 255).astype(np.uint8)
    return Codes(
        log_gabor=phase_code(image),
        euler=euler_code([euler_number(grey & (1 << bit) > 0) for bit in (7, 6, 5, 4)]),
        pressure=pressure[ink.down] * FULL_PRESSURE,
        breaks_and_seconds=(len(ink.strokes) - 1, ink.duration),
    )


def phase_code(image: Floats) -> NDArray[np.bool_]:
    """Two bits a pixel: the quadrant of the phase that a log-Gabor filter finds along its row."""
    frequencies = np.fft.fftfreq(image.shape[1])
    gain, positive = np.zeros_like(frequencies), frequencies > 0
    offset = np.log(frequencies[positive] * WAVELENGTH) / np.log(BANDWIDTH)
    gain[positive] = np.exp(-(offset**2) / 2)
    response = np.fft.ifft(np.fft.fft(image) * gain)
    return np.array([response.real > 0, response.imag > 0])


def euler_number(image: NDArray[np.bool_]) -> int:
    """Pieces less holes, where pixels that meet at a corner are one piece."""
    padded = np.pad(image, 1)
    across, along = padded[1:] | padded[:-1], padded[:, 1:] | padded[:, :-1]
    corners = across[:, 1:] | across[:, :-1]
    return int(corners.sum() - across.sum() - along.sum() + image.sum())


def euler_code(numbers: list[int]) -> NDArray[np.int64]:
    """The Euler numbers of the four highest bit planes, then the steps between them (figure 3)."""
    return np.append(numbers, abs(np.diff(numbers)))


def comparison_matrix(stored: ArrayLike, given: ArrayLike, tolerance: float) -> NDArray[np.bool_]:
    """Directional difference matching (equation 4)."""
    return np.less_equal(np.abs(np.subtract(stored, given)), tolerance)


def compare(stored: Codes, given: Codes) -> Verdict:
    """Equations 3, 5, 6 and 7."""
    differing = np.bitwise_count(stored.packed[SHIFTS.index(0)] ^ given.packed).sum(axis=1)
    hamming = differing.min() / stored.log_gabor.size
    shorter, longer = sorted((len(stored.pressure), len(given.pressure)))
    online = np.append(
        comparison_matrix(stored.pressure[:shorter], given.pressure[:shorter], PRESSURE_TOLERANCE),
        comparison_matrix(
            stored.breaks_and_seconds, given.breaks_and_seconds, BREAKS_AND_SECONDS_TOLERANCE
        ),
    )
    matchers = {
        "log_gabor": float(1 - hamming),
        "euler": float(comparison_matrix(stored.euler, given.euler, EULER_TOLERANCE).mean()),
        "ddm": float(online.sum() / (longer + 2)),
    }
    return Verdict(sum(WEIGHTS[name] * matchers[name] for name in matchers), THRESHOLD, matchers)
