"""Turning other programs' ways of marking strokes and pressure into a Signature's."""

from collections.abc import Mapping

import numpy as np
from numpy.typing import NDArray

from kiosk.ink.signature import Floats, Signature

Flags = NDArray[np.bool_]

# Dots give two or three opening rows in a row. More than that is a pen in the air.
_HOVER_ROWS = 5
_USUAL_PRESSURE_LEVELS = 1024


def with_lifts(channels: Mapping[str, Floats], down: Flags, opens: Flags) -> Signature:
    """Put a lift before each row that opens a stroke. It is an added row, so no ink is lost."""
    joined = np.flatnonzero(opens[1:] & down[1:] & down[:-1]) + 1
    rows = np.insert(np.arange(len(down)), joined, joined)
    down = np.insert(down, joined, False)
    marked = {name: values[rows] for name, values in channels.items()}
    if "pressure" in marked:
        marked["pressure"][~down] = 0
    return Signature(down=down, **marked)


def touching(released: Flags) -> Flags:
    """Which rows are ink, where a released pen means either hover or a stroke's first point."""
    hovers = b"\1" * _HOVER_ROWS in released.tobytes()
    return ~released if hovers else np.ones_like(released)


def pressure_channel(counts: Floats, full_scale: float | None = None) -> dict[str, Floats]:
    """Counts as a share of the range. Nothing, if they only tell touching from not touching."""
    pressed = counts[counts > 0]
    if not len(pressed) or pressed.min() == pressed.max():
        return {}
    if full_scale is None:
        full_scale = max(_USUAL_PRESSURE_LEVELS, 2 ** np.ceil(np.log2(pressed.max()))) - 1
    return {"pressure": np.clip(counts / full_scale, 0, 1)}
