"""Error rates from scores. Higher is more like the owner; a score on the threshold is accepted."""

from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike, NDArray

Floats = NDArray[np.float64]

RESAMPLES = 400


def error_curve(*, genuine: ArrayLike, forged: ArrayLike) -> tuple[Floats, Floats]:
    """Shares of forgeries accepted and of genuine signatures refused, as the threshold rises."""
    own, others = np.sort(genuine, axis=None), np.sort(forged, axis=None)
    if not len(own) or not len(others):
        raise ValueError("an error rate needs both genuine and forged scores")
    thresholds = np.append(np.union1d(own, others), np.inf)
    accepted = 1 - np.searchsorted(others, thresholds) / len(others)
    return accepted, np.searchsorted(own, thresholds) / len(own)


def equal_error_rate(*, genuine: ArrayLike, forged: ArrayLike) -> float:
    """Where the two rates cross, on a straight line between the thresholds on either side."""
    accepted, refused = error_curve(genuine=genuine, forged=forged)
    return float(np.interp(0, refused - accepted, refused))


def interval(statistic: Callable[[NDArray[np.int64]], float], writers: int) -> tuple[float, float]:
    """A 95% bootstrap interval. Whole writers are resampled, since their errors come together."""
    samples = np.random.default_rng(0).integers(writers, size=(RESAMPLES, writers))
    low, high = np.nanpercentile([statistic(sample) for sample in samples], [2.5, 97.5])
    return float(low), float(high)
