"""Talks to the counter on a thread of its own, so that a slow store never freezes the window."""

import logging
import math
import queue
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any, TypeVar

from kiosk.counter.counter import Counter
from kiosk.counter.errors import StoreError, Unavailable
from kiosk.counter.storage.records import Readiness, VisitRecord
from kiosk.counter.visits.presence import HEARTBEAT_SECONDS

LONGEST_JOB_SECONDS = 15.0

_LOOK_SECONDS = 0.15  # A request must appear within a quarter of a second.
_RETRY_SECONDS = 1.0
_LONGEST_LOOK_SECONDS = 5.0
_CLOSING_SECONDS = 3.0

_log = logging.getLogger(__name__)

T = TypeVar("T")
Job = Callable[[Counter], T]


@dataclass(frozen=True)
class WorkerStatus:
    """What the worker last read from the store."""

    opened: bool = False
    warm: bool = False  # The matchers are compiled and loaded.
    away: bool = False  # The store cannot be reached.
    needs_set_up: bool = False
    tablet_enrolled: bool = False
    request: VisitRecord | None = None


class CounterWorker:
    def __init__(
        self, open_counter: Callable[[], Counter], clock: Callable[[], float] = time.monotonic
    ) -> None:
        """`clock` tells when the store has taken too long to answer."""
        self._clock = clock
        self.readiness = Readiness.BUSY
        self._open_counter = open_counter
        self._counter: Counter | None = None
        self._status = WorkerStatus()
        self._fatal: Exception | None = None
        self._jobs: queue.SimpleQueue[tuple[Job[Any], Future[Any]] | None] = queue.SimpleQueue()
        self._wake: Callable[[], object] = lambda: None
        self._overdue = math.inf
        self._next_look = self._next_beat = 0.0
        self._told: Readiness | None = None
        self._warm = threading.Event()
        self._thread = threading.Thread(target=self._work, name="counter", daemon=True)

    @property
    def status(self) -> WorkerStatus:
        """The latest status. If the store can never be opened, this raises the cause."""
        if self._fatal is not None:
            raise self._fatal
        if self._clock() > self._overdue:
            return replace(self._status, away=True, request=None)
        return self._status

    def start(self, wake: Callable[[], object]) -> None:
        """`wake` is called when a job is finished or the status has changed."""
        self._wake = wake
        self._thread.start()

    def submit(self, job: Job[T]) -> Future[T]:
        future: Future[T] = Future()
        future.add_done_callback(lambda _: self._wake())
        self._jobs.put((job, future))
        return future

    def look_now(self) -> Future[None]:
        """Read the status and send a heartbeat now, without waiting for the next poll."""
        return self.submit(lambda _: self._look(beat=True))

    def close(self) -> None:
        if self._thread.is_alive():
            self._jobs.put(None)
            self._thread.join(_CLOSING_SECONDS)

    def _work(self) -> None:
        while self._fatal is None:
            if (now := time.monotonic()) >= self._next_look:
                self._look(beat=now >= self._next_beat or self.readiness != self._told)
            with suppress(queue.Empty):
                item = self._jobs.get(timeout=max(self._next_look - time.monotonic(), 0))
                if item is None:
                    break
                self._do(*item)
                del item  # It may hold the customer's ink or document.
        if self._counter is not None:
            with suppress(StoreError):
                self._counter.presence.beat(Readiness.DEAD)

    def _do(self, job: Job[T], future: Future[T]) -> None:
        if future.set_running_or_notify_cancel():
            self._overdue = self._clock() + LONGEST_JOB_SECONDS
            try:
                if self._counter is None:
                    raise Unavailable("the store has not been reached yet")
                future.set_result(job(self._counter))
            except Exception as error:
                future.set_exception(error)
            self._overdue = math.inf

    def _look(self, *, beat: bool) -> None:
        before = self._status
        try:
            counter = self._counter or self._open()
            self._overdue = self._clock() + _LONGEST_LOOK_SECONDS
            status = self._beat(counter) if beat or before.away else before
            if status.needs_set_up:
                status = replace(status, needs_set_up=counter.admins.may_add_first())
            request = counter.requests.waiting()
            self._status = replace(status, warm=self._warm.is_set(), away=False, request=request)
            if before.away:
                _log.info("cleared: back in service")
        except Exception as error:
            if self._counter is None and not isinstance(error, Unavailable):
                self._fatal = error
            elif not before.away:
                _log.error("out of service: %s", error)
            self._status = replace(before, away=True, request=None)
        self._overdue = math.inf
        pause = _RETRY_SECONDS if self._status.away else _LOOK_SECONDS
        self._next_look = time.monotonic() + pause
        if self._status != before:
            self._wake()

    def _beat(self, counter: Counter) -> WorkerStatus:
        readiness = self.readiness
        counter.presence.beat(readiness)
        self._told, self._next_beat = readiness, time.monotonic() + HEARTBEAT_SECONDS
        # A store that is in use stays so, and a kiosk that has expected a tablet goes on doing so.
        # Until then, `_look` asks whether it still needs setting up.
        before = self._status
        return WorkerStatus(
            opened=True,
            needs_set_up=before.needs_set_up or not before.opened,
            tablet_enrolled=before.tablet_enrolled or counter.people.any_enrolled_on_a_tablet(),
        )

    def _open(self) -> Counter:
        self._counter = counter = self._open_counter()
        threading.Thread(target=self._warm_up, args=[counter], name="warm-up", daemon=True).start()
        return counter

    def _warm_up(self, counter: Counter) -> None:
        try:
            counter.warm_up()
        except Exception as error:
            self._fatal = error
        self._warm.set()
