"""Opening a signature file."""

from os import PathLike
from pathlib import Path

import numpy as np

from kiosk.ink.kinds import Ink
from kiosk.ink.signature import Signature


def read(path: str | PathLike[str]) -> Ink:
    rows = np.loadtxt(path, skiprows=1)
    if Path(path).suffix.lower() == ".hwr":
        rows = rows[(rows[:, 0] != 0) | (rows[:, 1] != 0)]
        return Signature(
            t=np.arange(len(rows)) / 200,
            x=rows[:, 0] / 100,
            y=-rows[:, 1] / 100,
            down=rows[:, 2] > 0,
            pressure=np.clip(rows[:, 2] / 1023, 0, 1),
        )
    starts = np.flatnonzero(rows[1:, 3] == 0) + 1
    down = np.insert(np.ones(len(rows), bool), starts, False)
    rows = np.insert(rows, starts, rows[starts], axis=0)
    return Signature(
        t=(rows[:, 2] - rows[0, 2]) / 1000,
        x=rows[:, 0] / 100,
        y=-rows[:, 1] / 100,
        down=down,
        pressure=rows[:, 6] / 1023 * down,
    )
