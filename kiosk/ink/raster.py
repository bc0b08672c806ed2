"""Drawing a signature into an array."""

import numpy as np

from kiosk.ink.signature import Floats, Signature


def rasterise(signature: Signature, height: int, width: int) -> Floats:
    """Lines one pixel wide, stretched to fill the array: 0 is paper, and ink is its pressure.

    Ink without pressure is 1.
    """
    down = signature.down
    pressure = np.ones(len(down)) if signature.pressure is None else signature.pressure
    rows, columns = (
        (values - values[down].min()) / (np.ptp(values[down]) or 1) * (size - 1)
        for values, size in ((signature.y, height), (signature.x, width))
    )
    starts = np.flatnonzero(down)
    ends = np.where(np.append(down[1:], False)[starts], starts + 1, starts)
    longest = np.maximum(abs(rows[ends] - rows[starts]), abs(columns[ends] - columns[starts]))
    counts = longest.astype(np.intp) + 1
    segment = np.repeat(np.arange(len(starts)), counts)
    step = np.arange(len(segment)) - (np.cumsum(counts) - counts)[segment]
    places = starts[segment] + (ends - starts)[segment] * step / counts[segment]
    row, column, ink = (
        np.interp(places, np.arange(len(down)), v) for v in (rows, columns, pressure)
    )
    image = np.zeros((height, width))
    np.maximum.at(image, (row.round().astype(np.intp), column.round().astype(np.intp)), ink)
    return image
