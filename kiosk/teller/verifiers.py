"""Verifies uploads in two processes, because one Python process keeps only one core busy.

The second process has no port, so tokens, limits and metrics all stay with the server.
"""

import asyncio
import logging
import signal
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import Executor, Future
from concurrent.futures.process import BrokenProcessPool
from contextlib import contextmanager, suppress
from typing import NamedTuple

from fastapi import HTTPException
from fastapi.concurrency import run_in_threadpool

from kiosk.counter.counter import Counter
from kiosk.counter.errors import StoreError
from kiosk.counter.storage.records import TryRecord
from kiosk.processes import process_pool
from kiosk.teller.body_limits import SMALL_BODY_BYTES
from kiosk.teller.uploads import read_query

# Uploads that the second process may hold. A few queue there, so that it is never left idle.
_MOST_SENT = 3
_LOOK_SECONDS = 5

_log = logging.getLogger(__name__)
_second_counter: Counter


class Upload(NamedTuple):
    person_id: str
    name: str
    content: bytes
    by: str

    def verify(self, counter: Counter) -> TryRecord:
        ink = read_query(self.content, self.name, counter)
        return counter.tries.verify(self.person_id, ink, by=self.by)


class Verifiers:
    """A small upload goes to the second process, if there is one, while the first is busy."""

    def __init__(self, counter: Counter, queue: asyncio.Semaphore) -> None:
        """In this process, an upload first waits in `queue`."""
        self._counter, self._queue = counter, queue
        self._second: Executor | None = None
        self._here = self._there = 0

    @contextmanager
    def second_process(self, open_counter: Callable[[], Counter]) -> Iterator[None]:
        """It is used once it is ready. `open_counter` is pickled, and must open the same store."""

        def use(started: Future[None]) -> None:
            if error := started.exception():
                _log.warning("the second process did not start: %s", error)
            else:
                self._second = pool

        with process_pool(1) as pool:
            pool.submit(_start, open_counter).add_done_callback(use)
            yield

    async def verify(self, upload: Upload) -> TryRecord:
        is_small = len(upload.content) <= SMALL_BODY_BYTES
        if self._second and is_small and self._here and self._there < _MOST_SENT:
            return await self._verify_in(self._second, upload)
        self._here += 1
        try:
            async with self._queue:
                return await run_in_threadpool(upload.verify, self._counter)
        finally:
            self._here -= 1

    async def _verify_in(self, second: Executor, upload: Upload) -> TryRecord:
        self._there += 1
        try:
            return await asyncio.wrap_future(second.submit(_verify, upload))
        except BrokenProcessPool:
            self._second = None
            _log.warning("the second process has ended: uploads share one core until a restart")
            # The try may be stored already, and repeating it here would count it twice.
            raise HTTPException(503, "the verification was cut short: try again") from None
        finally:
            self._there -= 1


def _start(open_counter: Callable[[], Counter]) -> None:
    global _second_counter
    for stop in (signal.SIGINT, signal.SIGTERM):  # The server finishes its calls, then ends this.
        signal.signal(stop, signal.SIG_IGN)
    _second_counter = open_counter()
    threading.Thread(target=_follow_erasures, daemon=True).start()
    _second_counter.warm_up()


def _follow_erasures() -> None:
    """Any use of the store makes a process forget the templates of those who were erased."""
    while True:
        time.sleep(_LOOK_SECONDS)
        with suppress(StoreError):
            _second_counter.policy.get()


def _verify(upload: Upload) -> TryRecord:
    return upload.verify(_second_counter)
