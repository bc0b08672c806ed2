"""Inner loops compiled by numba, and kept on disk where that works.

A kernel calls no kernel and reads no constant of another file, since the cache would not notice
a change there. Kernels assume finite numbers.
"""

from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeVar, cast

import numpy as np
from numba import njit
from numba.core.caching import FunctionCache
from numba.core.runtime.nrt import rtsys
from numpy.typing import NDArray

Function = TypeVar("Function", bound=Callable[..., Any])

Table = NDArray[np.float32]
"""A row for each moment, and a column for each function of time."""


class _ForgivingCache(FunctionCache):
    """A file cut short by a power failure, or a full disk, only costs a compilation."""

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        try:
            # Numba's own method first loads its whole compiler: half a second, and 30 MB.
            rtsys.initialize(target_context)
            return self._load_overload(sig, target_context)
        except Exception:  # unpickling damaged bytes can raise anything
            with suppress(OSError):
                self.flush()
            return None

    def save_overload(self, sig: Any, data: Any) -> None:
        with suppress(Exception):
            super().save_overload(sig, data)


def kernel(function: Function) -> Function:
    compiled: Any = njit(nogil=True, fastmath=True, error_model="numpy")(function)
    with suppress(RuntimeError):  # no folder can be written to
        compiled._cache = _ForgivingCache(function)
    return cast(Function, compiled)
