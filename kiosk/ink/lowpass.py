"""Smoothing without delay."""

import numpy as np

from kiosk.ink.signature import Floats


def lowpass(values: Floats, sigma: float) -> Floats:
    """Gaussian smoothing, `sigma` samples wide. The two ends stay where they are."""
    reach = int(3 * sigma + 0.5)
    if reach == 0 or len(values) < 3:
        return values
    taps = np.exp(-0.5 * (np.arange(-reach, reach + 1) / sigma) ** 2)
    padded = np.pad(values, reach, mode="reflect", reflect_type="odd")
    return np.convolve(padded, taps / taps.sum(), mode="valid")
