"""A process that verifies the uploads which it is sent, and answers them in the same order."""

import asyncio
import logging
import signal
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from multiprocessing import Pipe
from multiprocessing.connection import Connection, wait

from kiosk.counter.counter import Counter
from kiosk.counter.errors import StoreError
from kiosk.counter.storage.records import TryRecord
from kiosk.counter.verification.file_try import FileTry
from kiosk.processes import start_process
from kiosk.teller.uploads import Upload

_LOOK_SECONDS = 5

_log = logging.getLogger(__name__)


class Ended(Exception):
    """The process has died or was closed."""


class SecondProcess:
    def __init__(self, open_counter: Callable[[], Counter]) -> None:
        """`open_counter` is pickled, and must open the server's store."""
        self.is_ready = False
        self._pipe, far_end = Pipe()
        with far_end:
            self._process = start_process(_serve, open_counter, far_end)
        # One thread for each direction keeps the order, and the event loop never waits.
        self._sender, self._receiver = ThreadPoolExecutor(1), ThreadPoolExecutor(1)
        self._receiver.submit(self._wait_until_ready)

    @property
    def has_died(self) -> bool:
        """One that never got ready does not count, since another would fail alike."""
        return self.is_ready and not self._process.is_alive()

    async def verify(self, upload: Upload) -> TryRecord:
        answer = self._receiver.submit(self._receive, self._sender.submit(self._pipe.send, upload))
        # If a cancelled call left its answer unread, the next call would be given that one.
        return await asyncio.shield(asyncio.wrap_future(answer))

    def close(self) -> None:
        self._process.kill()
        self._process.join()
        self._sender.shutdown()
        self._receiver.shutdown()
        self._pipe.close()

    def _wait_until_ready(self) -> None:
        # On Windows the pipe stays open if the process ends before it has taken its end over.
        if self._pipe not in wait([self._pipe, self._process.sentinel]):
            return
        with suppress(EOFError, OSError):
            if error := self._pipe.recv():
                _log.warning("the second process did not start: %s", error)
            self.is_ready = not error

    def _receive(self, sent: Future[None]) -> TryRecord:
        try:
            sent.result()
            answer: TryRecord | Exception = self._pipe.recv()
        except (EOFError, OSError):
            raise Ended from None
        if isinstance(answer, Exception):
            raise answer
        return answer


def _serve(open_counter: Callable[[], Counter], pipe: Connection) -> None:
    for stop in (signal.SIGINT, signal.SIGTERM):  # The server finishes its calls, then ends this.
        signal.signal(stop, signal.SIG_IGN)
    try:
        (counter := open_counter()).warm_up()
    except Exception as error:
        return pipe.send(str(error) or type(error).__name__)
    with suppress(EOFError, OSError):  # The server was killed.
        pipe.send(None)
        following = None
        while True:
            this = following or _next_try(counter, pipe)
            following = _next_try(counter, pipe) if pipe.poll() else None
            pipe.send(_answer(this, following))
            del this  # While it waits, the process must not hold on to anybody's ink.


def _next_try(counter: Counter, pipe: Connection) -> FileTry | Exception:
    while not pipe.poll(_LOOK_SECONDS):
        # Any use of the store makes a process forget the templates of those who were erased.
        with suppress(StoreError):
            counter.policy.get()
    upload: Upload = pipe.recv()
    try:
        return upload.as_try(counter)
    except Exception as error:
        return error


def _answer(
    this: FileTry | Exception, following: FileTry | Exception | None
) -> TryRecord | Exception:
    if isinstance(this, Exception):
        return this
    try:
        return this.finish(following if isinstance(following, FileTry) else None)
    except Exception as error:
        return error
