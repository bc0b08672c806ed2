"""Coarse wavelet views of ink, the same wherever it was put and however large it is.

Fingerprints made from these views are stored for years: a change here needs a new format in
`replay`.
"""

import numpy as np
import pywt
from numpy.typing import NDArray

from kiosk.ink.scan import Scan
from kiosk.ink.signature import Floats, Signature

PATH_POINTS = 256
PICTURE_SHAPE = (18, 34)
_LEVELS = 2
# The picture reaches this many standard deviations from the middle of the ink.
_PICTURE_REACH = 2.5

Path = NDArray[np.complexfloating]


def path_view(signature: Signature, start: float, stop: float) -> Path:
    """The pen's place, x + iy, at even times from start to stop, and NaN where it was lifted.

    Hover and pressure play no part, since a copy can leave them out.
    """
    clock = steady_clock(signature)
    times = np.linspace(start, stop, PATH_POINTS << _LEVELS)
    touching = (signature.x + 1j * signature.y)[signature.down]
    places = np.interp(times, clock[signature.down], touching - touching.mean())
    places /= np.abs(places).max() or 1.0
    places[np.interp(times, clock, signature.down.astype(float)) < 1] = complex(np.nan, np.nan)
    view: Path = pywt.downcoef("a", places, "haar", level=_LEVELS)
    return view


def picture_view(scan: Scan) -> Floats:
    """How much ink lies where, once the signature is levelled and stretched to a standard box."""
    rows, columns = np.nonzero(scan.ink)
    places = np.stack([columns - columns.mean(), rows - rows.mean()])
    # A twelfth is the variance of one pixel, and keeps a straight line from being singular.
    spread = places @ places.T / len(rows) + np.eye(2) / 12
    x, y = np.linalg.inv(np.linalg.cholesky(spread)) @ places / (2 * _PICTURE_REACH) + 0.5
    # The wavelet adds a cell at each edge.
    height, width = ((side - 2) << _LEVELS for side in PICTURE_SHAPE)
    row = np.clip(y * height, 0, height - 1).astype(int)
    column = np.clip(x * width, 0, width - 1).astype(int)
    density = np.bincount(row * width + column, minlength=height * width).reshape(height, width)
    view: Floats = pywt.wavedec2(density, "rbio3.1", mode="zero", level=_LEVELS)[0]
    return np.sqrt(view / float(view.max()))


def steady_clock(signature: Signature) -> Floats:
    """The time stamps, kept from running backwards."""
    return np.maximum.accumulate(signature.t)
