"""A table with a row for each digest in a list that only ever grows."""

import threading
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

_AT_ONCE = 250  # So many stay in the processor's cache while they are unpacked.


class Rows:
    """Each digest is unpacked once, however often the table is asked for."""

    def __init__(self, unpack: Callable[[Sequence[bytes]], NDArray[Any]]) -> None:
        self._unpack = unpack
        self._table: NDArray[Any] = np.empty(0)
        self._count = 0
        self._lock = threading.Lock()

    def of(self, digests: Sequence[bytes]) -> NDArray[Any]:
        with self._lock:
            while new := digests[self._count : self._count + _AT_ONCE]:
                rows, start, stop = self._unpack(new), self._count, self._count + len(new)
                if stop > len(self._table):
                    roomier = np.empty((len(digests) * 5 // 4 + 1, *rows.shape[1:]), rows.dtype)
                    if start:
                        roomier[:start] = self._table[:start]
                    self._table = roomier
                self._table[start:stop], self._count = rows, stop
            return self._table[: self._count]
