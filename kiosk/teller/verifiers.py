"""Verifies uploads in two processes, because one Python process keeps only one core busy.

The second process has no port, so tokens, limits and metrics all stay with the server.
"""

import asyncio
import logging
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from fastapi import HTTPException
from fastapi.concurrency import run_in_threadpool

from kiosk.counter.counter import Counter
from kiosk.counter.storage.records import TryRecord
from kiosk.teller.body_limits import SMALL_BODY_BYTES
from kiosk.teller.second_process import Ended, SecondProcess
from kiosk.teller.uploads import Upload

# Uploads that the second process may hold. A few queue there, so that it is never left idle.
_MOST_SENT = 3

_log = logging.getLogger(__name__)


class Verifiers:
    """A small upload goes to the second process, if there is one, while the first is busy."""

    def __init__(self, counter: Counter, queue: asyncio.Semaphore) -> None:
        """In this process, an upload first waits in `queue`."""
        self._counter, self._queue = counter, queue
        self._second: SecondProcess | None = None
        self._here = self._there = 0

    @contextmanager
    def second_process(self, open_counter: Callable[[], Counter]) -> Iterator[None]:
        """It is used once it is ready, and replaced if it dies."""
        self._open_counter = open_counter
        self._second = SecondProcess(open_counter)
        try:
            yield
        finally:
            if self._second:
                self._second.close()

    async def verify(self, upload: Upload) -> TryRecord:
        if self._second and self._second.has_died:
            _log.warning("the second process has ended: starting another")
            dead, self._second = self._second, None
            dead.close()
            self._second = SecondProcess(self._open_counter)
        second, is_small = self._second, len(upload.content) <= SMALL_BODY_BYTES
        if second and second.is_ready and is_small and self._here and self._there < _MOST_SENT:
            return await self._verify_in(second, upload)
        self._here += 1
        try:
            async with self._queue:
                return await run_in_threadpool(lambda: upload.as_try(self._counter).finish())
        finally:
            self._here -= 1

    async def _verify_in(self, second: SecondProcess, upload: Upload) -> TryRecord:
        self._there += 1
        try:
            return await second.verify(upload)
        except Ended:
            # The try may be stored already, and repeating it here would count it twice.
            raise HTTPException(503, "the verification was cut short: try again") from None
        finally:
            self._there -= 1
