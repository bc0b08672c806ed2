"""Smoothing without delay."""

import numpy as np

from kiosk.ink.signature import Floats


def gaussian(sigma: float) -> Floats:
    """The taps of a low-pass filter, `sigma` samples wide. They add up to 1."""
    reach = int(3 * sigma + 0.5)
    taps = np.exp(-0.5 * (np.arange(-reach, reach + 1) / sigma) ** 2)
    return taps / float(taps.sum())


def lowpass(values: Floats, sigma: float) -> Floats:
    """Gaussian smoothing, `sigma` samples wide. The two ends stay where they are."""
    if len(values) < 3:
        return values
    taps = gaussian(sigma)
    padded = np.pad(values, len(taps) // 2, mode="reflect", reflect_type="odd")
    return np.convolve(padded, taps, mode="valid")
