"""Synthetic signatures of the least, the usual and the greatest length."""

from collections.abc import Callable

import numpy as np

from kiosk import Signature
from kiosk.synthetic import Signer


def initial(n: int) -> Signature:
    whole = Signer(20).genuine(n)
    first_second = whole.t < whole.t[whole.down][0] + 1
    return Signature(**{name: values[first_second] for name, values in whole.channels.items()})


def flourish(n: int) -> Signature:
    """Five signers' names in a row take about twenty seconds."""
    parts, start = [], 0.0
    for seed in range(100, 105):
        part = Signer(seed).genuine(n)
        parts.append(part.channels | {"t": part.t + start, "x": part.x + 15 * (seed - 100)})
        start = float(parts[-1]["t"][-1]) + 0.1
    return Signature(**{name: np.concatenate([part[name] for part in parts]) for name in parts[0]})


HANDS: dict[str, Callable[[int], Signature]] = {
    "a 1 s initial": initial,
    "a 4 s signature": Signer(1).genuine,
    "a 20 s flourish": flourish,
}
