"""A signature on paper, reduced to its ink."""

from typing import ClassVar, Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray

from kiosk.ink.errors import InkError, TooLittleInk


class Scan:
    """A read-only bitmap, rows from the top, true where there is ink."""

    kind: ClassVar[Literal["paper"]] = "paper"

    def __init__(self, ink: ArrayLike) -> None:
        self.ink: NDArray[np.bool_] = np.array(ink, dtype=np.bool_)
        self.ink.flags.writeable = False
        if self.ink.ndim != 2:
            raise InkError("a scan must be a two-dimensional bitmap")
        if not self.ink.any():
            raise TooLittleInk("the page is blank")
