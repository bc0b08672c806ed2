"""Pen trajectories as images, the way Kalera, Srihari and Xu prepare their database B."""

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw

from kiosk.ink.scan import Scan
from kiosk.ink.signature import Signature

# The paper gives no size. These are about those of a ballpoint signature at 300 dpi.
_SIDE = 600
_NIB = 5

Stroke = NDArray[np.complex128]


def strokes_of(signature: Signature) -> list[Stroke]:
    """Each point is x + iy."""
    return [signature.x[stroke] + 1j * signature.y[stroke] for stroke in signature.strokes]


def levelled(strokes: list[Stroke]) -> list[Stroke]:
    """Turned until the axis of least inertia is level (equations 1 to 4).

    That axis is the eigenvector with the larger eigenvalue, although the text says the least.
    """
    rows, columns = np.nonzero(drawn(strokes).ink)
    points = columns + 1j * rows
    angle = np.angle(np.mean((points - points.mean()) ** 2)) / 2
    return [stroke * np.exp(-1j * angle) for stroke in strokes]


def drawn(strokes: list[Stroke], side: int = _SIDE, nib: int = _NIB) -> Scan:
    """Each stroke as a continuous line."""
    points = np.concatenate(strokes)
    corner = complex(points.real.min(), points.imag.min())
    zoom = side / (max(np.ptp(points.real), np.ptp(points.imag)) or 1)
    page = Image.new("1", (side + 2 * nib, side + 2 * nib))
    pen = ImageDraw.Draw(page)
    for stroke in strokes:
        line = [(p.real + nib, p.imag + nib) for p in ((stroke - corner) * zoom).round().tolist()]
        pen.line(line, fill=1, width=nib)
        for point in line:
            pen.circle(point, nib // 2, fill=1)
    return Scan(np.asarray(page))
